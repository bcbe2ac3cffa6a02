"""The default method, and its settings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...arrays import Array
from ...checks import check_weight
from ...weights import Weights
from .fusion import Fusion
from .matrices import checked_matrices, fitted_matrices
from .network import Network
from .settings import TERMS, weighed


@dataclass(frozen=True)
class Fused(Fusion):
    """The default method. Each setting weighs one of its terms: 1 is the tuned weight, and 0 turns the term off.

    `texture` is the spread of colour within a region as a feature, `contrast` the colour step right at a boundary,
    `nearness` the distance to a label's marks or to the centre of its box, `frame` the image's border as weak marks
    of the background, `ranking` the work spent on spreading evidence over the graph, and `smoothness` the cost of
    cutting the tree. For experiments, `weights` replaces the tuned numbers, and `matrices` those of the network.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 0, 9, 9, 9]])
    >>> fastseg.segment(image, np.array([[1, 0, 0, 0, 0, 2]]), method=fastseg.Fused(frame=0)).tolist()
    [[1, 1, 1, 2, 2, 2]]
    """

    texture: float = 1.0
    contrast: float = 1.0
    nearness: float = 1.0
    frame: float = 1.0
    ranking: float = 1.0
    smoothness: float = 1.0
    weights: Weights = field(default=Weights(), kw_only=True, repr=False)
    matrices: Mapping[str, Array] | None = field(default=None, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        for term in TERMS:
            check_weight(term, getattr(self, term))
        if not isinstance(self.weights, Weights):
            raise TypeError(f"weights must be a fastseg.weights.Weights, but is {self.weights!r}")
        if self.matrices is not None:
            object.__setattr__(self, "matrices", checked_matrices(self.matrices))

    @cached_property
    def tuning(self) -> Weights:
        factors = {name: getattr(self, term) for term, names in TERMS.items() for name in names}
        scaled = {name: getattr(self.weights, name) * factor for name, factor in factors.items() if factor != 1}
        return replace(self.weights, **scaled) if scaled else self.weights

    @cached_property
    def for_close_ups(self) -> "Fused":
        """With fewer regions in a photo, on cells of the same size."""
        own, share = self.weights, self.weights.close_up_regions
        weights = replace(
            own,
            photo_regions=own.photo_regions * share,
            large_photo_regions=own.large_photo_regions * share,
            photo_cells=own.photo_cells / math.sqrt(share),
        )
        return replace(self, weights=weights)

    @cached_property
    def _network(self) -> Network:
        matrices = self.matrices or fitted_matrices()
        return Network(weighed(matrices, {term: getattr(self, term) for term in TERMS}))
