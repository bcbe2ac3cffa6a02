"""What the method would make of a canvas. Each proposal is painted only where it can matter."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, as_int64
from ..checks import BoxMap
from ..close_up import CloseUp, close_up
from ..compiling.jit import f32, kernel
from ..prompts.boxes import add_boxes, box_rows
from ..prompts.drafts import draft_of, hints_of
from ..prompts.form import OTHERS, OWN, Prompts
from ..prompts.gather import marks_of
from ..prompts.roster import Roster
from ..prompts.tally import LABEL
from ..render.details import trace_details
from ..render.renderer import Shown, paint_tiles
from ..render.tiles import PLAIN, flags_near, tile_flags
from ..scene import Scene
from .areas import flag_regions, parts_where, tile_area, widen_to_unshared


def _paint_anew(_question: object, *arguments: Any) -> Array:
    return paint_tiles(*arguments)


class Posed(NamedTuple):
    """A canvas as the method sees it."""

    scene: Scene
    table: Array  # see `tally`
    marks: Array
    boxes: BoxMap
    roster: Roster
    paint: Callable[..., Array] = _paint_anew  # or as `Underlay.paint`


class Proposal(NamedTuple):
    labels: Array  # like the marks, but undefined outside the area
    area: Array


def afresh(posed: Posed, earlier: Shown | None, stale: Array) -> tuple[Proposal, Shown | None]:
    """The result of a fresh call, wherever it can differ from an `earlier` one or lies near a `stale` region."""
    scene = posed.scene
    if close := _close_up(posed):
        return Proposal(close.labels(), tile_area(scene.grid, tile_flags(scene.grid, PLAIN))), None
    prompts = scene.prompts(posed.table, posed.marks, posed.boxes, posed.roster)
    labels = scene.solve(prompts).label
    details = trace_details(scene, prompts, labels)
    shown = Shown.of(prompts, labels, details)
    changed = shown.changed_since(earlier, stale[:-1])
    flags = tile_flags(scene.grid, PLAIN) if changed is None else flags_near(scene.grid, changed)
    painted = posed.paint("afresh", scene, prompts, labels, details, flags)
    return Proposal(painted, tile_area(scene.grid, flags)), shown


def within(posed: Posed, area: Array) -> Proposal:
    """A fresh result in some area, from all the marks but only the boxes near it."""
    scene = posed.scene
    if close := _close_up(posed):
        return Proposal(close.labels(), area)
    boxes, roster = _boxes_near(posed, area)
    prompts = scene.prompts(posed.table, posed.marks, boxes, roster)
    labels = scene.solve(prompts).label
    flags = flags_near(scene.grid, regions_under(scene, area))
    painted = paint_tiles(scene, prompts, labels, trace_details(scene, prompts, labels), flags)
    return Proposal(painted, parts_where(area, scene.grid.mask, True) if scene.grid.mask.size else area)


def _close_up(posed: Posed) -> CloseUp | None:
    return None if len(posed.table) else close_up(posed.scene.plan(), posed.scene.prior, posed.marks, posed.boxes)


def _boxes_near(posed: Posed, area: Array) -> tuple[BoxMap, Roster]:
    """The boxes within the area's own size of it. A label that has other prompts keeps one, and so stays an object."""
    scene, roster = posed.scene, posed.roster
    corners = np.array((*posed.marks.shape, 0, 0, 0))
    widen_to_unshared(area, area[:0], posed.marks.shape, corners)
    low, high = corners.reshape(2, 3)
    pairs = [(value, box) for value, boxes in posed.boxes.items() for box in boxes]
    starts, stops = box_rows([box for _, box in pairs]).reshape(-1, 2, 3).transpose(1, 0, 2)
    near: BoxMap = {}
    for at in np.flatnonzero(((starts < 2 * high - low) & (stops > 2 * low - high)).all(axis=1)).tolist():
        value, box = pairs[at]
        near[value] = (*near.get(value, ()), box)
    needed = {*posed.table[:, LABEL].tolist(), *(scene.sketch.values if scene.sketch else ()), roster.background}
    far = {value: boxes[:1] for value, boxes in posed.boxes.items() if as_int64(value) in needed}
    needed.update(map(as_int64, near))
    return far | near, roster._replace(values=[value for value in roster.values if value in needed])


def is_established(scene: Scene, stroke: Array, held: Array) -> bool:
    """Whether a stroke's label has `held` anything so far, on those islands of the mask that the stroke touches."""
    island = scene.graph.island
    if island is not None:
        held = held[np.isin(island, island[regions_under(scene, stroke)])]
    return bool(np.count_nonzero(held))


def correction(posed: Posed, stroke: Array, value: int, held: Array) -> Proposal:
    """What a `stroke` adds to its label, given the share of each region that this has `held`.

    It is a question of that label against all others, so no box is solved again, and only its value means anything.
    """
    scene = posed.scene
    is_changed = regions_under(scene, stroke)
    news = is_changed.nonzero()[0]
    prompts = _correction_prompts(posed, news, value, held)
    assert prompts.draft is not None
    labels = scene.method.solve(scene.grid, scene.graph, scene.prepared, prompts).label

    details = trace_details(scene, prompts, labels)
    _flag_changed(labels, prompts.draft.label, details.digest, is_changed)
    flags = flags_near(scene.grid, is_changed)
    painted = posed.paint(("correction", value), scene, prompts, labels, details, flags)
    return Proposal(painted, tile_area(scene.grid, flags))


def _correction_prompts(posed: Posed, news: Array, value: int, held: Array) -> Prompts:
    grid, graph, ground = posed.scene.grid, posed.scene.graph, posed.roster.background
    marked, drafted, share = np.empty(len(posed.table), np.int32), np.empty(len(held), np.int32), np.empty_like(held)
    has_others = _take_sides(posed.table, value, held, marked, drafted, share)
    marks = marks_of(grid, posed.table, marked, posed.marks)
    draft = draft_of(graph, drafted, share, marks, news, np.full(len(news), OWN, np.int32), is_rough=False)
    values = np.array([value, 2 if value == 1 else 1])
    prompts = Prompts(values, -1 if ground is None else OWN if ground == value else OTHERS, marks, draft=draft)
    if prompts.background != OTHERS and not has_others:
        prompts = prompts._replace(hints=hints_of(draft, prompts, np.array([False, True])))
    if boxes := posed.boxes.get(value % 2**64):
        prompts = add_boxes(prompts, np.full(len(boxes), OWN, np.int32), box_rows(boxes), grid, graph, weights=None)
    return prompts


@kernel
def _take_sides(table: Array, value: int, held: Array, marked: Array, drafted: Array, share: Array) -> bool:
    """OWN or OTHERS for each group of marks, and for each region with its `share`. Returns whether OTHERS has marks."""
    has_others = False
    for group in range(len(table)):
        marked[group] = OWN if table[group, LABEL] == value else OTHERS
        has_others |= table[group, LABEL] != value
    for region in range(len(held)):
        drafted[region] = OWN if held[region] > 0.5 else OTHERS
        share[region] = max(held[region], f32(1) - held[region])
    return has_others


@kernel
def _flag_changed(labels: Array, drafted: Array, digest: Array, flags: Array) -> None:
    for region in range(len(labels)):
        flags[region] |= (labels[region] != drafted[region]) | (digest[region] != 0)


def regions_under(scene: Scene, runs: Array) -> Array:
    flags = np.zeros(len(scene.graph.size) + 1, bool)
    flag_regions(scene.grid, runs, flags)
    return flags[:-1]
