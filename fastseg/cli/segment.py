"""`fastseg segment`."""

from argparse import Namespace
from pathlib import Path

from .job import Job, run_job
from .messages import list_labels, say


def run(options: Namespace) -> int:
    if not (options.scribbles or options.box or options.prior):
        raise ValueError("give a file of scribbles after the image, or --box or --prior")
    paths = {
        "labels": options.output,
        "overlay": options.overlay,
        "cutout": options.cutout,
        "coco": options.coco,
    }
    outputs = {name: path for name, path in paths.items() if path}
    if not outputs:
        raise ValueError("give at least one output: --output for the labels, --cutout, --overlay or --coco")
    regions = options.regions if isinstance(options.regions, Path) else None
    outcome = run_job(Job(options.image, outputs, options.scribbles, options.mask, regions, options.prior), options)
    say(f"labels found: {list_labels(outcome.labels, options.colors)}")
    if outcome.left_out:
        say(f"the cut-out leaves out label {outcome.left_out}, which holds the frame; see --background")
    say(f"wrote {', '.join(map(str, outputs.values()))}")
    return 0
