"""`fastseg export`."""

from argparse import Namespace

from ..export import export_dataset
from .job import announcing
from .messages import say

_MOST_LISTED = 20


def run(options: Namespace) -> int:
    if options.rle and options.format != "coco":
        raise ValueError("--rle is for --format coco")
    with announcing():
        exported = export_dataset(
            options.labels,
            options.images,
            options.output,
            "coco-rle" if options.rle else options.format,
            names=dict(options.names),
            default_name=options.default_name,
            edits=options.edits,
            background=options.background,
            tolerance=options.tolerance,
        )
    if exported.left_out:
        say(f"left out label {exported.left_out}, which holds the frame of most images; see --background")
    classes = [f"{name} ({count})" for name, count in exported.instances.items()]
    say(f"classes: {', '.join(classes[:_MOST_LISTED]) or 'none'}{', ...' * (len(classes) > _MOST_LISTED)}")
    say(f"{options.output}: {exported.images} images, {sum(exported.instances.values())} instances")
    return 0
