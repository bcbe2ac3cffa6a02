"""The default method's steps, with clues from a pretrained backbone. Only `survey` needs PyTorch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec

from ...arrays import Array
from ...weights import Weights
from ..fused.fusion import Fusion
from ..fused.matrices import MEANING_MATRICES, checked_matrices, read_fitted
from ..fused.network import Network

MODEL = "facebook/dinov2-small"

HEAD = "head: "
"""How the names of the head's weights start. The others are the network's."""

_MOST_CHANNELS = 3
# The network knows where an object ends, so the band follows colour less. A small photo has time for more regions.
_TUNING = Weights(photo_regions=1.15, band_falloff=0.5, band_sharpness=0.001)
_HOW_TO_INSTALL = (
    "method 'semantic' needs PyTorch and transformers: run `pip install torch transformers`, or "
    "`pip install '.[semantic]'` in fastseg's folder. For PyTorch's CPU build, which is gigabytes smaller, first run "
    "`pip install torch --index-url https://download.pytorch.org/whl/cpu`"
)


@dataclass(frozen=True)
class Semantic(Fusion):
    """For photos: it knows that a coat and a face are one person. Needs the `semantic` extra.

    `model` is DINOv2-small: its name on the Hugging Face hub, or a folder that holds it. `device` is one of PyTorch's,
    such as "cpu" or "cuda:1", and by default a GPU if there is one. The model runs once, when an image is prepared.
    For experiments, `matrices` replaces the fitted weights.

    >>> import fastseg
    >>> fastseg.Semantic(device="cpu")
    Semantic(model='facebook/dinov2-small', device='cpu')
    """

    model: str | os.PathLike[str] = MODEL
    device: str | None = field(default=None, metadata={"saved": False})  # another computer may have none like it
    matrices: Mapping[str, Array] | None = field(default=None, kw_only=True, repr=False, compare=False)

    forks = False

    def __post_init__(self) -> None:
        if not isinstance(self.model, str | os.PathLike):
            raise TypeError(f"model must be a name on the Hugging Face hub or a folder, but is {self.model!r}")
        folder = os.path.expanduser(self.model)
        is_path = isinstance(self.model, os.PathLike) or os.path.isdir(folder)
        object.__setattr__(self, "model", os.path.abspath(folder) if is_path else self.model)
        if self.device is not None:
            object.__setattr__(self, "device", str(self.device))

    @property
    def tuning(self) -> Weights:
        return _TUNING

    def survey(self, levels: Array, spacing: tuple[float, ...]) -> Array:
        """Pixels → the backbone's features → the head's traits."""
        _check_photo(levels)
        if not (find_spec("torch") and find_spec("transformers")):
            raise ImportError(_HOW_TO_INSTALL)
        from .backbone import features_of
        from .head import survey_of
        from .loading import load_backbone

        features = features_of(load_backbone(os.fspath(self.model), self.device), levels, spacing)
        weights = self.matrices or _fitted()
        return survey_of(features, {name.removeprefix(HEAD): weights[name] for name in weights if HEAD in name})

    @cached_property
    def _network(self) -> Network:
        own = {name: matrix for name, matrix in (self.matrices or _fitted()).items() if HEAD not in name}
        return Network(checked_matrices(own, MEANING_MATRICES))


@cache
def _fitted() -> Mapping[str, Array]:
    return read_fitted(__package__)


def _check_photo(levels: Array) -> None:
    slices, _, _, channels = levels.shape
    if slices > 1:
        raise ValueError(
            f"method 'semantic' takes one picture, but this is a volume of {slices:,} slices: use the default method"
        )
    if channels > _MOST_CHANNELS:
        raise ValueError(
            f"method 'semantic' takes up to {_MOST_CHANNELS} channels that vary, but the image has {channels}: "
            "choose three, pass an alpha channel as the mask, or use the default method"
        )
