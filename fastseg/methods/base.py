"""What a method is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..arrays import Array
from ..limits import MAX_SCORES
from ..prompts.form import Prompts
from ..regions.cells import Cells, region_steps
from ..regions.grid import Grid
from ..regions.partitions import Partition
from ..regions.region_graph import Graph
from ..weights import Weights

_COMPACT = Weights(compactness=8.0, wall=1e6, most_regions=1e6)  # SLIC as published


class Solution(NamedTuple):
    """A label for each region, as int32, and how sure the method is.

    `beliefs` returns candidate labels and their positive weights, both (slots, regions). It is called only for
    scores. Without it, every region is certain.
    """

    label: Array
    beliefs: Callable[[], tuple[Array, Array]] | None = None


class Method(ABC):
    lab: ClassVar[bool] = True
    """Whether colours are CIELAB, or the image's own channels scaled to 0-100."""

    holds_count: ClassVar[bool] = True
    """Whether `region_count` is of the regions that result, or only of SLIC's centres, which is quicker."""

    refines: ClassVar[bool] = False
    """Whether to decide boundaries pixel by pixel even where cells are single pixels."""

    reads_drafts: ClassVar[bool] = False
    """Whether it reads drafts, and finds the object in a box. If not, its hints are what the default method finds."""

    forks: ClassVar[bool] = True
    """Whether it still works in a process that was forked after its use. PyTorch's threads do not."""

    @property
    def tuning(self) -> Weights:
        """The weights in force, for the steps around the method too."""
        return _COMPACT

    @property
    def for_close_ups(self) -> "Method | None":
        """The method that snaps a prior in a window around it, or None to keep to the whole image."""
        return None

    @abstractmethod
    def region_count(self, shape: tuple[int, ...]) -> float | None:
        """How many SLIC regions to use by default, or None for `partition`."""

    def cell_size(self, shape: tuple[int, ...], spacing: tuple[float, ...], regions: float) -> list[float]:
        """About how many pixels a cell should span on each axis. By default, photos up to 0.9 MP keep their pixels."""
        return region_steps(shape, spacing, max(400_000, 30 * regions))

    def survey(self, levels: Array, spacing: tuple[float, ...]) -> Array | None:
        """What the pixels of a photo say beyond their colours, as float32 (traits, rows, cols) at any resolution.

        It is asked for once, however often the regions change. The graph's `traits` are read from it.
        """
        return None

    def partition(self, cells: Cells) -> Partition:
        raise NotImplementedError

    @abstractmethod
    def prepare(self, grid: Grid, graph: Graph) -> Any:
        """Whatever `solve` needs that does not depend on the marks."""

    @abstractmethod
    def solve(self, grid: Grid, graph: Graph, prepared: Any, prompts: Prompts) -> Solution:
        """Label the regions, given two labels or more."""


def check_pair_count(labels: int, regions: int) -> None:
    """For a method that weighs every label at every region."""
    if labels * regions > MAX_SCORES:
        raise ValueError(
            f"scribbles hold {labels:,} labels, which over {regions:,} regions is past the limit of "
            f"{MAX_SCORES:,} pairs: use method='fused', or fewer regions"
        )


def every_label(labels: int, regions: int) -> Array:
    """The candidates of such a method, as (labels, regions)."""
    return np.broadcast_to(np.arange(labels, dtype=np.uint32)[:, None], (labels, regions))
