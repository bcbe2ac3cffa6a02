"""Refit the default method's network, on a folder of labelled pictures and on generated scenes."""

import argparse
import os
from pathlib import Path

from fastseg.methods.fused import network

from .fit import Plan, fit


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="with `images` and `truth`: see docs/training.md")
    shipped = Path(network.__file__).with_name(network.FILE_NAME)
    parser.add_argument("-o", "--output", type=Path, default=shipped, help="default: the package's own file")
    parser.add_argument("--seed", type=int, default=Plan.seed)
    parser.add_argument("--rounds", type=int, default=Plan.rounds)
    parser.add_argument("--pictures", type=int, default=Plan.pictures, help="new ones in a round, for each process")
    parser.add_argument("--steps", type=int, default=Plan.steps, help="in a round")
    options = parser.parse_args()
    for part in (options.folder / "images", options.folder / "truth", options.output.parent):
        if not part.is_dir():
            parser.error(f"{part} is not a folder")
    if min(options.rounds, options.pictures, options.steps) < 1 or options.seed < 0:
        parser.error("--rounds, --pictures and --steps must be 1 or more, and --seed 0 or more")
    # Each process has a core to itself.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    fit(options.folder, Plan(options.seed, options.rounds, options.pictures, options.steps), options.output)


if __name__ == "__main__":
    main()
