"""A prepared image, and the path from prompts to a label for every region."""

import math
import numbers
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, Shape
from .checks import BoxMap, ChannelAxis, check_label_count, check_not_negative, check_pixel_map
from .limits import MAX_LABELS
from .methods.base import Method, Solution
from .methods.fused import Fused
from .prompts.boxes import give_up_tiny_boxes, with_objects_found
from .prompts.drafts import add_prior, needs_completing
from .prompts.form import Prompts
from .prompts.gather import gather_prompts
from .prompts.prior import Prior, Sketch, View, on_cells, sketch_of
from .prompts.roster import Roster, roster_of
from .prompts.tally import count_marks
from .regions.cells import Cells, cell_extent, pool_cells
from .regions.counted import counted_slic
from .regions.grid import Grid
from .regions.partitions import drop_outside, given, overlay, single_cells
from .regions.region_graph import Graph, check_region_count, region_graph
from .regions.runs import VALUE, marked_runs
from .regions.slic import slic
from .regions.traits import with_traits

# glibc hands freed memory back to the system until it has seen a larger block freed, and faulting those pages in
# again takes up to a third of a call. This block is never touched, so it costs nothing.
np.empty(2**24, np.uint8)

OWN_REGIONS = "own"

_SAMPLED_RUNS = 500_000
_FINDER = Fused()


class Scene(NamedTuple):
    """All the work that does not depend on the marks and boxes. Its arrays are never written to."""

    shape: Shape  # of the pixels, as the caller sees them
    background: int | None
    spacing: tuple[float, ...]
    method: Method
    grid: Grid
    graph: Graph
    prepared: Any  # by the method
    refines: bool  # whether boundaries are decided pixel by pixel
    asked_regions: float | str | None  # the option, with OWN_REGIONS for a label array
    channel_axis: ChannelAxis
    prior: Prior | None = None
    sketch: Sketch | None = None
    survey: Array | None = None  # by the method

    @property
    def is_coarse(self) -> bool:
        """If not, the regions are the caller's own or single pixels, and are taken exactly as they are."""
        return not isinstance(self.asked_regions, str)

    @property
    def has_details(self) -> bool:
        """Whether what is finer than a region is traced pixel by pixel."""
        return self.refines and self.method.refines

    def plan(self) -> "Plan":
        """What it was prepared from, with OWN_REGIONS in place of a label array."""
        levels, mask = self.grid.levels, self.grid.mask if self.grid.mask.size else None
        options = self.method, self.asked_regions, self.background, self.spacing, mask, self.channel_axis
        return Plan(levels, self.shape, *options)

    def tally(self, scribbles: Array, dtype: np.dtype[Any]) -> Array:
        """The table of `scribbles`, which `as_codes` made from an array of `dtype`."""
        runs = marked_runs(scribbles)
        values = runs[:, VALUE]
        check_not_negative(values, dtype)
        # A sample refuses a photo passed as scribbles before the slow count of each label in each region.
        if len(runs) > MAX_LABELS and dtype.itemsize > 2:
            check_label_count(len(np.unique(values[:: len(runs) // _SAMPLED_RUNS + 1])))
        return count_marks(self.grid, len(self.graph.size), runs)

    def with_prior(self, prior: Prior | None) -> "Scene":
        """This scene for use with a prior. Its regions are cut along the prior's outlines, so that those can stay."""
        if prior is None or len(self.graph.size) == 0:
            return self
        grid, count = self.grid, len(self.graph.size)
        inside = grid.regions < count if grid.mask.size else None
        grid, count, sketch = _sketched(grid, count, inside, prior, self.is_coarse)
        scene = self._replace(prior=prior, sketch=sketch)
        if not self.is_coarse:
            return scene
        cells = Cells(grid.cell, cell_extent(grid.cell, self.spacing), grid.colours, inside)
        graph = with_traits(region_graph(cells, grid.regions, count), grid, self.survey)
        return scene._replace(grid=grid, graph=graph, prepared=self.method.prepare(grid, graph))

    def roster(self, table: Array, boxes: BoxMap) -> Roster:
        return roster_of(table, boxes, self.sketch, self.background)

    def prompts(self, table: Array, scribbles: Array, boxes: BoxMap, roster: Roster | None = None) -> Prompts:
        """A `roster` is for `boxes` that are only some of those drawn."""
        graph, method, sketch = self.graph, self.method, self.sketch
        weights = method.tuning if method.reads_drafts and sketch is None else None
        prompts = gather_prompts(
            self.grid, graph, weights, roster or self.roster(table, boxes), table, scribbles, boxes
        )
        if len(prompts.values) == 1 or (prompts.fences is None and sketch is None):
            return prompts
        if sketch is not None:
            is_needed = method.reads_drafts and needs_completing(prompts, sketch)
            found = self._replace(sketch=None)._values_from(table, scribbles, boxes) if is_needed else None
            prompts = add_prior(prompts, graph, sketch, found)
        if method.reads_drafts:
            return prompts
        return with_objects_found(prompts, graph, self._found_by_default(prompts, scribbles, boxes))

    def _values_from(self, table: Array, scribbles: Array, boxes: BoxMap) -> Array:
        prompts = self.prompts(table, scribbles, boxes)
        return prompts.painted_values().take(self.solve(prompts).label)

    def _found_by_default(self, prompts: Prompts, scribbles: Array, boxes: BoxMap) -> Array:
        """The default method's label at each region's centre. It works on regions of its own, as it was fitted to."""
        grid, graph = self.grid, self.graph
        other = prepare(self.plan()._replace(method=_FINDER, regions=None), self.prior)
        theirs = other.prompts(other.tally(scribbles, scribbles.dtype), scribbles, boxes)
        found = _FINDER.solve(other.grid, other.graph, other.prepared, theirs).label
        pixels = (graph.means[:3].T + 0.5) * grid.cell
        cells = np.minimum(pixels // other.grid.cell, np.subtract(other.grid.regions.shape, 1)).astype(np.intp)
        # The centre of a bent region may lie outside the mask, which gets -1.
        ours = np.append(prompts.labels_of(theirs.values).take(found), np.int32(-1))
        return ours[other.grid.regions[tuple(cells.T)]]

    def solve(self, prompts: Prompts) -> Solution:
        """A label for each region. An island of the mask that has no prompts gets one past the last label."""
        regions = len(self.graph.size)
        if len(prompts.values) == 1 or regions == 0:
            solution = Solution(np.zeros(regions, np.int32))
        else:
            solution = self.method.solve(self.grid, self.graph, self.prepared, prompts)
        if self.has_details and prompts.fences is not None:
            give_up_tiny_boxes(self.grid, self.graph, prompts.fences, solution.label)
        if (island := self.graph.island) is not None:
            is_reached = np.zeros(regions, bool)
            sketched = self.sketch.value.nonzero()[0] if self.sketch else prompts.marks.region[:0]
            for prompted in (prompts.marks.region, prompts.allowed.region, sketched):
                is_reached[island[prompted]] = True
            solution.label[~is_reached[island]] = len(prompts.values)
        return solution


class Plan(NamedTuple):
    """An image's levels and its checked options. With a prior known by now, one graph is enough."""

    levels: Array
    shape: Shape
    method: Method
    regions: Any
    background: int | None
    spacing: tuple[float, ...]
    mask: Array | None
    channel_axis: ChannelAxis = -1

    def plan(self) -> "Plan":
        return self

    def with_prior(self, prior: Prior | None) -> Scene:
        return prepare(self, prior)


def prepare(plan: Plan, prior: Prior | None = None, view: View | None = None) -> Scene:
    """Levels → cells → regions → graph. With a `view`, the levels are only a part of what the prior covers."""
    levels, shape, method, regions, background, spacing, mask, channel_axis = plan
    volume = levels.shape[:3]
    count, own = _read_regions(regions, shape, method.region_count(volume))
    survey = method.survey(levels, spacing)
    is_coarse = regions is None or count is not None
    deep, tall, wide = method.cell_size(volume, spacing, count or 0) if is_coarse else (1, 1, 1)
    size = max(round(deep), 1), max(round(tall), 1), max(round(wide), 1)

    cells = pool_cells(levels, mask, size, spacing, method.lab)
    if count is not None:
        # The default is a density, which a mask leaves as it is.
        wanted = count * _share_of(mask) if regions is None else count
        if regions is None and not method.holds_count:
            partition = slic(cells, wanted, method.tuning).into_partition()
        else:
            partition = counted_slic(cells, math.ceil(wanted), method.tuning).into_partition()
    elif own is not None:
        partition = given(cells, own)
    else:
        partition = method.partition(cells) if regions is None else single_cells(cells)
    ids, found = drop_outside(partition, cells.inside)
    grid = Grid(levels, np.empty((0, 0, 0), bool) if mask is None else mask, cells.size, method.lab, cells.colours, ids)
    sketch = None
    if prior is not None and found:
        grid, found, sketch = _sketched(grid, found, cells.inside, prior, is_coarse, view)
    graph = with_traits(region_graph(cells, grid.regions, found), grid, survey)
    return Scene(
        shape=shape,
        background=background,
        spacing=spacing,
        method=method,
        grid=grid,
        graph=graph,
        prepared=method.prepare(grid, graph) if found else None,
        refines=found > 0 and is_coarse and (method.refines or cells.size != (1, 1, 1)),
        asked_regions=OWN_REGIONS if own is not None else count if isinstance(regions, numbers.Real) else regions,
        channel_axis=channel_axis,
        prior=prior if found else None,
        sketch=sketch,
        survey=survey,
    )


def _share_of(mask: Array | None) -> float:
    """Of the pixels, or 1 if it holds none."""
    return 1 if mask is None else np.count_nonzero(mask) / mask.size or 1


def _sketched(
    grid: Grid, count: int, inside: Array | None, prior: Prior, is_cut: bool, view: View | None = None
) -> tuple[Grid, int, Sketch]:
    """The grid and its count of regions, perhaps cut along a prior's outlines, and what that says of each."""
    value, chance = on_cells(prior, grid, view)
    partition = overlay(grid.regions, value)
    sketch = sketch_of(prior, grid.regions, count, partition, value, chance, is_cut)
    if not is_cut:
        return grid, count, sketch
    ids, count = drop_outside(partition, inside)
    return grid._replace(regions=ids), count, sketch


def _read_regions(regions: Any, shape: Shape, default: float | None) -> tuple[float | None, Array | None]:
    """The `regions` option as a number of SLIC regions, or as the caller's own map, or as neither."""
    if regions is None:
        return default, None
    if isinstance(regions, str):
        if regions != "pixels":
            raise ValueError(f"regions must be a number, a label array or 'pixels', but is {regions!r}")
        check_region_count(math.prod(shape))
        return None, None
    if isinstance(regions, numbers.Real):
        if isinstance(regions, bool) or not 1 <= float(regions) < math.inf or float(regions) % 1:
            raise ValueError(f"regions must be a whole number from 1 up, but is {regions!r}")
        count = min(float(regions), math.prod(shape))
        check_region_count(count)
        return count, None
    return None, check_pixel_map("regions", regions, shape)
