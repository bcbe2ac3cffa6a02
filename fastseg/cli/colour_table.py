"""One number for each exact colour throughout a batch, once any file has two that share a hue."""

import json
from argparse import Namespace
from pathlib import Path

from ..io.formats import read_header
from ..io.output import replacing
from ..io.raster import Unusable
from ..io.scribbles.naming import Colors, Naming, hex_of, number_colors
from ..palette import Color, brush_name
from .job import Job
from .reading import read_pair

TABLE = "colors.json"


class SharedHue(Unusable):
    """A file's colours cannot be numbered without those of the other files."""


class BatchNaming(Naming):
    def __init__(self, colors: Colors | None, table: dict[Color, int] | None = None) -> None:
        super().__init__(colors)
        self._table = table

    def number(self, colors: list[Color]) -> dict[Color, int]:
        if self._table is not None and set(colors) <= self._table.keys():
            return self._table
        if self._table is not None or len(set(map(brush_name, colors))) < len(colors):
            raise SharedHue("its colours changed while the batch ran; go on with --resume")
        return super().number(colors)


class _Noting(Naming):
    def __init__(self) -> None:
        super().__init__(None)
        self.seen: list[Color] = []

    def number(self, colors: list[Color]) -> dict[Color, int]:
        self.seen = colors
        return super().number(colors)


def exact_colors(job: Job, options: Namespace) -> list[Color]:
    naming = _Noting()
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
