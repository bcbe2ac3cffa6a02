"""From a label for each region to a label for each pixel."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.threads import in_bands
from ..prompts.form import Prompts
from ..scene import Scene
from .band import Doubts, refine
from .details import Details, paint_details, trace_details
from .paint import confine, paint
from .sites import gather_sites
from .split import label_cells
from .tiles import PLAIN, find_mixed, tile_flags

_WORK_IN_BAND = 8  # for a pixel of a mixed tile, as `in_bands` counts it
_NO_SHARES = np.empty((0, 0, 0), np.float32)


class Shown(NamedTuple):
    """What a painted image shows."""

    regions: Array  # a column for each region, which changes whenever its pixels may
    fences: list[list[int]]

    @classmethod
    def of(cls, prompts: Prompts, labels: Array, details: Details) -> "Shown":
        values, fences = prompts.painted_values(), prompts.fences
        # An island with no prompts and the background both show 0, but are painted as different labels.
        rows = [values.take(labels), labels == len(prompts.values), details.digest]
        if fences is None:
            return cls(np.array(rows), [])
        return cls(np.array([*rows, values.take(fences.spare)]), [values[fences.label].tolist(), *fences.box.tolist()])

    def changed_since(self, earlier: "Shown | None", touched: Array) -> Array | None:
        """Whether to paint each region again, after pixels changed in the `touched` ones. None stands for all."""
        if earlier is None or earlier.fences != self.fences:
            return None
        return touched | (earlier.regions != self.regions).any(axis=0)


def paint_all(scene: Scene, prompts: Prompts, labels: Array, doubts: Doubts | None = None) -> Array:
    """An array like the scribbles, from the regions' `labels`."""
    details = trace_details(scene, prompts, labels)
    return paint_tiles(scene, prompts, labels, details, tile_flags(scene.grid, PLAIN), doubts)


def paint_softly(scene: Scene, prompts: Prompts, labels: Array) -> tuple[Array, Doubts]:
    """The labels that `paint_all` gives, and how close a call each one is."""
    marks = prompts.marks.image
    doubts = Doubts(np.empty_like(marks), np.zeros(marks.shape, np.float32))
    return paint_all(scene, prompts, labels, doubts), doubts


def paint_tiles(
    scene: Scene,
    prompts: Prompts,
    labels: Array,
    details: Details,
    flags: Array,
    doubts: Doubts | None = None,
    out: Array | None = None,
) -> Array:
    """Regions → cells → pixels, and then the band, the details and the fences. Other tiles of `out` stay."""
    grid, graph, weights = scene.grid, scene.graph, scene.method.tuning
    values = prompts.painted_values()
    out = np.empty_like(prompts.marks.image) if out is None else out
    if not (flagged := int(np.count_nonzero(flags))):
        return out
    if prompts.fences is not None:  # the boxes of one value have no boundary between them
        first = np.append(prompts.labels_of(prompts.values), np.int32(len(prompts.values)))
        labels = first.take(labels)
        prompts = prompts._replace(marks=prompts.marks._replace(label=first.take(prompts.marks.label)))
    cells, state = label_cells(grid, graph.colour, prompts, labels, weights)
    rows = len(flags) * flags.shape[1]
    totals = np.empty(rows, np.int64)
    find_mixed(cells, int(grid.cell[0] > 1), flags, totals)

    target = flags, prompts.marks.image, out
    pixels = out.size * flagged // flags.size
    in_bands(paint, grid, cells, values, *target, count=rows, pixels=pixels // 4)
    if scene.refines:
        sites = gather_sites(labels, graph.means, state, prompts.marks)
        band = weights.band_colour, weights.band_falloff / graph.width**2, weights.band_sharpness, weights.band_contrast
        doubts = doubts or Doubts(out[:0], _NO_SHARES)
        work = _WORK_IN_BAND * out.size * int(totals[-1]) // flags.size
        in_bands(refine, grid, cells, sites, *band, values, doubts, *target, count=rows, pixels=work, totals=totals)
    if len(details.pixels):
        paint_details(grid.cell, details.pixels, values, flags, out)
    if prompts.fences is not None:
        fenced, boxes, spare = prompts.fences
        fences = values.view(np.uint64)[fenced], boxes, values.take(spare)
        in_bands(confine, grid, *fences, *target, count=rows, pixels=pixels)
    return out
