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
from .tiles import CLEAN, PLAIN, TILE, find_mixed, tile_flags, tiles_near

_NO_SHARES = np.empty((0, 0, 0), np.float32)


class Shown(NamedTuple):
    """What a painted image shows."""

    regions: Array  # a column for each region, which changes whenever its pixels may
    fences: list[list[int]]

    @classmethod
    def of(cls, prompts: Prompts, labels: Array, details: Details) -> "Shown":
        values, fences = painted_values(prompts), prompts.fences
        # An island with no prompts and the background both show 0, but are painted as different labels.
        rows = [values.take(labels), labels == len(prompts.values), details.digest]
        if fences is None:
            return cls(np.array(rows), [])
        return cls(np.array([*rows, values.take(fences.spare)]), [values[fences.label].tolist(), *fences.box.tolist()])

    def changed_since(self, earlier: "Shown | None", touched: Array) -> Array | None:
        """Whether to paint each region again, after marks changed in the `touched` ones. None stands for all."""
        if earlier is None or earlier.fences != self.fences:
            return None
        return touched | (earlier.regions != self.regions).any(axis=0)


def painted_values(prompts: Prompts) -> Array:
    """Each label's value, and then 0 for what no label can reach."""
    return np.concatenate((prompts.values, [0]))


def paint_all(scene: Scene, prompts: Prompts, labels: Array, out: Array) -> None:
    """Fill `out`, which is like the scribbles, from the regions' `labels`."""
    _paint_tiles(scene, prompts, labels, trace_details(scene, prompts, labels), tile_flags(scene.grid, PLAIN), out)


def paint_softly(scene: Scene, prompts: Prompts, labels: Array) -> tuple[Array, Doubts]:
    """The labels that `paint_all` gives, and how close a call each one is."""
    out = np.empty_like(prompts.marks.image)
    doubts = Doubts(np.empty_like(out), np.zeros(out.shape, np.float32))
    _paint_tiles(
        scene, prompts, labels, trace_details(scene, prompts, labels), tile_flags(scene.grid, PLAIN), out, doubts
    )
    return out, doubts


def repaint(
    scene: Scene, prompts: Prompts, labels: Array, earlier: Shown | None, touched: Array, out: Array
) -> tuple[Shown, list[list[int]]]:
    """Bring `out` up to date after marks changed in the `touched` regions, given what it showed, if that is known.

    Returns what it shows now, and the two corners of what was painted, or nothing.
    """
    grid = scene.grid
    details = trace_details(scene, prompts, labels)
    shown = Shown.of(prompts, labels, details)
    changed = shown.changed_since(earlier, touched)
    flags = tile_flags(grid, PLAIN if changed is None else CLEAN)
    if changed is not None:
        tiles_near(grid.regions, changed, int(grid.cell[0] > 1), flags)
    tiles = [along.tolist() for along in flags.nonzero()]
    if not tiles[0]:
        return shown, []
    _paint_tiles(scene, prompts, labels, details, flags, out)
    side = grid.cell[0], TILE * grid.cell[1], TILE * grid.cell[2]
    return shown, [
        [min(tiles[a]) * side[a] for a in range(3)],
        [min((max(tiles[a]) + 1) * side[a], out.shape[a]) for a in range(3)],
    ]


def _paint_tiles(
    scene: Scene,
    prompts: Prompts,
    labels: Array,
    details: Details,
    flags: Array,
    out: Array,
    doubts: Doubts | None = None,
) -> None:
    """Regions → cells → pixels, and then the band, the details and the fences."""
    grid, graph, weights = scene.grid, scene.graph, scene.method.tuning
    values = painted_values(prompts)
    cells, state = label_cells(grid, graph.colour, prompts, labels, weights)
    find_mixed(cells, int(grid.cell[0] > 1), flags)

    target = flags, prompts.marks.image, out
    rows = len(flags) * flags.shape[1]
    pixels = out.size * int(np.count_nonzero(flags)) // flags.size
    in_bands(paint, grid, cells, values, *target, count=rows, pixels=pixels // 4)
    if scene.refines:
        sites = gather_sites(labels, graph.means, state, prompts.marks)
        band = weights.band_colour, weights.band_falloff / graph.width**2, weights.band_sharpness, weights.band_contrast
        doubts = doubts or Doubts(out[:0], _NO_SHARES)
        in_bands(refine, grid, cells, sites, *band, values, doubts, *target, count=rows, pixels=pixels)
    paint_details(grid.cell, details.pixels, values, flags, out)
    if prompts.fences is not None:
        fenced, boxes, spare = prompts.fences
        fences = values.view(np.uint64)[fenced], boxes, values.take(spare)
        in_bands(confine, grid, *fences, *target, count=rows, pixels=pixels)
