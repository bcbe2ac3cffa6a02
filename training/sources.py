"""Where the pictures of a fit come from, and the method that is tried on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import fastseg
from fastseg.arrays import Array
from fastseg.methods.base import Solution
from fastseg.prompts.form import Prompts
from fastseg.regions.grid import Grid
from fastseg.regions.region_graph import Graph

from .chance import Chance
from .curriculum import SUBJECTS
from .photos import Album
from .tasks import Task


class Drawn(NamedTuple):
    subject: str
    tasks: list[Task]  # on one picture
    survey: Array | None = None  # of that, for the semantic method


class Source(Protocol):
    def draw(self, chance: Chance, favour: Mapping[str, float]) -> Drawn:
        """`favour` multiplies some subjects' odds."""


@dataclass(frozen=True)
class Fresh:
    """A new picture every time."""

    album: Album

    def draw(self, chance: Chance, favour: Mapping[str, float]) -> Drawn:
        subject = chance.pick({name: odds * favour.get(name, 1) for name, (_, odds) in SUBJECTS.items()})
        return Drawn(subject, SUBJECTS[subject][0](chance, self.album))


@dataclass(frozen=True)
class Pupil(fastseg.Fused):
    """The method with its matrices so far. Given a picture's survey, it stands for the semantic one.

    It notes the drafts that it is given, so that lessons are just what the library asks of the network.
    """

    surveyed: Array | None = None
    seen: list[tuple[Grid, Graph, Prompts]] = field(default_factory=list)

    def __post_init__(self) -> None:
        """The matrices may be those of either method."""

    @cached_property
    def for_close_ups(self) -> Any:
        return super().for_close_ups if self.surveyed is None else None

    def survey(self, levels: Array, spacing: tuple[float, ...]) -> Array | None:
        return self.surveyed

    def solve(self, grid: Grid, graph: Graph, prepared: Any, prompts: Prompts) -> Solution:
        if prompts.draft is not None:
            self.seen.append((grid, graph, prompts))
        return super().solve(grid, graph, prepared, prompts)
