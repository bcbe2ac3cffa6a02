"""Refit a method's weights, on a folder of labelled pictures and on generated scenes."""

import argparse
import os
from importlib.resources import files
from pathlib import Path

import numpy as np

from fastseg.methods.fused.matrices import FILE_NAME

from .fit import fit as fit_fused
from .semantic.fit import fit as fit_semantic

FITS = {"fused": fit_fused, "semantic": fit_semantic}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="with `images` and `truth`: see docs/training.md")
    parser.add_argument("--method", choices=FITS, default="fused", help="default: %(default)s")
    parser.add_argument("-o", "--output", type=Path, help="default: the package's own file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="scales the pictures and the steps (default: 1)")
    options = parser.parse_args()
    output = options.output or Path(str(files(f"fastseg.methods.{options.method}")), FILE_NAME)
    for part in (options.folder / "images", options.folder / "truth", output.parent):
        if not part.is_dir():
            parser.error(f"{part} is not a folder")
    if not 0.001 <= options.effort <= 1000 or options.seed < 0:
        parser.error("--effort must be from 0.001 to 1000, and --seed from 0 up")
    # Each process has a core to itself.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    weights = FITS[options.method](options.folder, options.effort, options.seed)
    with output.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
