"""Refit the default method's network, on a folder of labelled pictures and on generated scenes."""

import argparse
import os
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np

from fastseg.methods.fused import network

from .fit import STAGES, fit


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="with `images` and `truth`: see docs/training.md")
    shipped = Path(network.__file__).with_name(network.FILE_NAME)
    parser.add_argument("-o", "--output", type=Path, default=shipped, help="default: the package's own file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="scales the pictures and the steps (default: 1)")
    options = parser.parse_args()
    for part in (options.folder / "images", options.folder / "truth", options.output.parent):
        if not part.is_dir():
            parser.error(f"{part} is not a folder")
    if not 0.001 <= options.effort <= 1000 or options.seed < 0:
        parser.error("--effort must be from 0.001 to 1000, and --seed from 0 up")
    stages = [
        replace(stage, pictures=ceil(options.effort * stage.pictures), steps=ceil(options.effort * stage.steps))
        for stage in STAGES
    ]
    # Each process has a core to itself.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    np.savez(options.output, allow_pickle=False, **fit(options.folder, stages, options.seed))


if __name__ == "__main__":
    main()
