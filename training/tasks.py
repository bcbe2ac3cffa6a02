"""Pictures with known answers, and what a user asks of them."""

from dataclasses import dataclass, field

import numpy as np

import fastseg
from fastseg.arrays import Array
from fastseg.methods.base import Method

UNSCORED, GROUND, FIRST_OBJECT = range(3)


@dataclass(frozen=True)
class Picture:
    """An image, and a true label for each pixel. Without `has_ground`, label 1 is a part like any other."""

    image: Array
    truth: Array
    spacing: tuple[float, ...] | None = None
    has_ground: bool = True

    @property
    def channel_axis(self) -> int | None:
        return -1 if self.image.ndim > self.truth.ndim else None


@dataclass(frozen=True)
class Task:
    """A user's prompts, and the labels that they are meant to give."""

    picture: Picture
    truth: Array
    scribbles: Array
    boxes: dict[int, tuple[int, ...]] = field(default_factory=dict)
    background: int | None = None

    def solve(self, method: str | Method = "fused") -> Array:
        """The result, with the unmarked rest as GROUND."""
        options: fastseg.segmenter.Options = {"background": self.background, "spacing": self.picture.spacing}
        labels = fastseg.segment(self.picture.image, self.scribbles, boxes=self.boxes, **options | {"method": method})
        return np.maximum(labels, GROUND)

    def score(self, labels: Array) -> float:
        """The mean IoU of the objects."""
        scored = self.truth != UNSCORED
        count = int(max(self.truth.max(), labels.max())) + 1
        found, true = labels[scored], self.truth[scored]
        shared, sizes, areas = (np.bincount(part, minlength=count) for part in (true[found == true], found, true))
        counts = (areas > 0) & (np.arange(count) >= (FIRST_OBJECT if self.picture.has_ground else GROUND))
        return float(np.mean(shared[counts] / (sizes + areas - shared)[counts]))
