"""From a label for each region to a label for each pixel."""

import numpy as np

from .kernels.band import TILE, Sites
from .kernels.jit import Array
from .kernels.paint import Palette, paint, tiles_near
from .kernels.split import CONTESTED, PARTLY_CLAIMED, WHOLE, first_marks, grow_marks, spread_labels
from .methods.tuning import T
from .scene import Scene, Verdict
from .threads import in_bands


def split_states(verdict: Verdict) -> Array:
    """For each region, and then for outside the mask, whether marks of another label split it."""
    seeds, state = verdict.seeds, np.zeros(len(verdict.label) + 1, np.uint8)
    foreign = seeds.label != verdict.label[seeds.region]
    state[seeds.region[foreign]] = PARTLY_CLAIMED
    supported = seeds.region[~foreign]
    state[supported[state[supported] != WHOLE]] = CONTESTED
    return state


def paint_pixels(scene: Scene, verdict: Verdict, out: Array, dirty: Array | None = None) -> None:
    """Write labels into `out`: everywhere, or in the `dirty` tiles."""
    grid, seeds, state = scene.grid, verdict.seeds, split_states(verdict)
    values = np.append(seeds.values, 0)
    cells, split = spread_labels(grid.regions, np.append(verdict.label, np.int32(len(seeds.values))), state)
    if len(split):
        found, order = first_marks(grid, seeds.marks, split), seeds.values.argsort()
        sources = np.where(found != 0, order[seeds.values.searchsorted(found, sorter=order) % len(order)], -1)
        grow_marks(grid, scene.graph.colour, state, split, sources, cells)
    boxes = np.zeros((len(values), 6), np.int64)
    boxes[:, 3:] = out.shape
    for label, box in seeds.boxes.items():
        boxes[label] = box
    depth, height, width = cells.shape
    if dirty is None:
        dirty = np.ones((depth, -(-height // TILE), -(-width // TILE)), bool)
    in_bands(
        paint,
        *(
            grid,
            cells,
            _sites(scene, verdict, state),
            Palette(values, boxes, verdict.spare),
            dirty,
            seeds.marks,
            out,
        ),
        count=depth * dirty.shape[1],
        pixels=out.size * np.count_nonzero(dirty) // dirty.size,
    )


def repaint(
    scene: Scene, earlier: Verdict | None, verdict: Verdict, touched: Array, out: Array
) -> list[list[int]]:
    """Bring `out` from the `earlier` verdict to this one, after marks changed in the `touched` regions.

    Returns the two corners of what was painted, or nothing.
    """
    changed = np.ones(len(verdict.label) + 1, bool)
    if earlier is not None and _boxes_by_value(earlier) == _boxes_by_value(verdict):
        old, new = np.append(earlier.seeds.values, 0), np.append(verdict.seeds.values, 0)
        changed[:-1], changed[-1] = old.take(earlier.label) != new.take(verdict.label), False
        changed[touched] = True
        if verdict.seeds.boxes:
            changed[:-1] |= old.take(earlier.spare) != new.take(verdict.spare)
    dirty, cell = tiles_near(scene.grid.regions, changed, int(scene.grid.cell[0] > 1)), scene.grid.cell
    if not dirty.any():
        return []
    paint_pixels(scene, verdict, out, dirty)
    tiles, side = dirty.nonzero(), (cell[0], TILE * cell[1], TILE * cell[2])
    return [
        [tiles[a].min() * side[a] for a in range(3)],
        [min((tiles[a].max() + 1) * side[a], out.shape[a]) for a in range(3)],
    ]


def _boxes_by_value(verdict: Verdict) -> dict[int, tuple[int, ...]]:
    return {verdict.seeds.values[label]: box for label, box in verdict.seeds.boxes.items()}


def _sites(scene: Scene, verdict: Verdict, state: Array) -> Sites:
    graph, seeds = scene.graph, verdict.seeds
    regions = len(graph.size) * scene.refine
    extra = np.flatnonzero((state[seeds.region] != WHOLE) & scene.refine)
    host = seeds.region[extra]
    # Groups are in order of region, so each follows either its region or the group before it.
    following, own = np.full(regions + len(extra), -1, np.int32), np.arange(regions, regions + len(extra))
    following[host[::-1]] = own[::-1]
    following[own[:-1]] = np.where(host[1:] == host[:-1], own[1:], -1)
    reach = T.sxy * (len(graph.size) / max(graph.size.sum(), 1)) ** (
        2 / 3 if min(scene.grid.regions.shape) > 1 else 1
    )
    return Sites(
        label=np.concatenate((verdict.label[:regions], seeds.label[extra])),
        centre=np.concatenate((graph.centre[:, :regions], seeds.centre.take(extra, 1)), axis=1),
        colour=np.concatenate((graph.colour[:, :regions], seeds.colour.take(extra, 1)), axis=1),
        following=following,
        scale=np.array([reach, reach, reach, T.sL, T.sab, T.sharp, T.sweeps], np.float32),
    )
