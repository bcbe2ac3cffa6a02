"""Gather what the network is told about some prompts. `rows.py` lists it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from . import candidate_clues, label_clues
from .draft_clues import add_draft
from .layout import Layout
from .looks import point_scales
from .meaning import add_meaning
from .resemblance import resemblance
from .rows import CANDIDATE_CLUES, DRAFT_CLUES, LABEL_CLUES, MEANING_CLUES, ROUGHNESS
from .samples import gather_samples
from .slots import fill_slots


class Clues(NamedTuple):
    """Clues are in rows, and what they are of in columns."""

    labels: Array  # the first rows are of the scene
    candidates: Array  # slot by slot
    owner: Array  # each slot's label at each region
    ends: Array
    groups: tuple[Array, Array, Array]  # of the regions: by place, by colour, and by meaning or else colour again
    clusters: int  # how many there are by place
    kind: str  # of task


def gather_clues(grid: Grid, graph: Graph, layout: Layout, prompts: Prompts, weights: Weights) -> Clues:
    samples, marked, unit = gather_samples(grid, graph, layout, prompts, weights)
    scales = point_scales(len(layout.points), unit, weights)
    slot_of, owner = fill_slots(graph, layout, prompts, unit, weights)
    found = resemblance(layout.points, scales, owner, samples)

    meaning = layout.meaning
    rows = CANDIDATE_CLUES if prompts.draft is None else DRAFT_CLUES
    candidates = np.zeros((rows + (MEANING_CLUES if meaning else 0), *owner.shape), np.float32)
    labels = np.zeros((LABEL_CLUES, len(slot_of)), np.float32)
    means = np.zeros((len(scales), len(slot_of)), np.float32)
    label_clues.add_scene(graph, layout, prompts.background, unit, labels)
    label_clues.add_scatter(samples.start, samples.weight, samples.points, scales, means, labels)

    marks, hints = prompts.marks, prompts.hints
    candidate_clues.add_resemblance(found, candidates)
    candidate_clues.add_regions(layout.regions, unit, candidates)
    candidate_clues.add_likeness_to_means(layout.points, scales, means, owner, candidates)
    candidate_clues.add_marks(marks.region, marks.label, *marked, slot_of, owner, candidates, labels)
    if len(hints.region):
        candidate_clues.add_hints(hints.region, hints.label, hints.weight, slot_of, owner, candidates)
    if prompts.fences is not None:
        candidate_clues.add_bars(prompts.allowed, slot_of, owner, candidates)
    news = None
    if prompts.draft is not None:
        news = add_draft(prompts.draft, layout.points, scales, owner, len(slot_of), candidates)
    elif prompts.fences is not None:
        candidate_clues.add_boxes(grid, graph, prompts.fences, owner, candidates, labels)
    if meaning:
        add_meaning(meaning, owner, samples, news, candidates[rows:])

    placed = samples.start, samples.region, samples.weight
    label_clues.add_rivalry(layout.regions[ROUGHNESS], unit, *placed, slot_of, candidates, labels)
    label_clues.add_shares(graph.frame, graph.rim, owner, candidates, labels)
    return Clues(
        labels=labels,
        candidates=candidates.reshape(len(candidates), -1),
        owner=owner,
        ends=graph.ends,
        groups=(layout.cluster, layout.shade, meaning.kin if meaning else layout.shade),
        clusters=layout.clusters,
        kind=_kind_of_task(graph, prompts),
    )


def _kind_of_task(graph: Graph, prompts: Prompts) -> str:
    if prompts.draft is not None:
        return "prior" if prompts.draft.is_rough else "stroke" if graph.axes < 3 else "stroke in volume"
    if prompts.fences is not None:
        return "boxes"
    if graph.axes == 3:
        return "volume"
    return "two" if len(prompts.values) == 2 else "many"
