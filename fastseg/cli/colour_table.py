"""One number for each exact colour throughout a batch, once any file has two that share a hue."""

import json
from argparse import Namespace
from pathlib import Path

from ..io.formats import read_header
from ..io.output import replacing
from ..io.scribbles.naming import Naming, hex_of, number_colors
from ..palette import Color
from .job import Job
from .reading import read_pair

TABLE = "fastseg-colors.json"


def exact_colors(job: Job, options: Namespace) -> set[Color]:
    naming = Naming(None)
    read_pair(job.image, job.scribbles, read_header(job.image), options.channel_axis, naming)
    return naming.seen


def settle_table(path: Path, colors: set[Color]) -> dict[Color, int]:
    """Number the colours, and write them down. The file is touched only if it changes, since that outdates labels."""
    table = number_colors(colors)
    text = json.dumps({hex_of(color): label for color, label in table.items()}, indent=1).encode()
    if not path.is_file() or path.read_bytes() != text:
        with replacing(path) as draft:
            draft.write_bytes(text)
    return table
