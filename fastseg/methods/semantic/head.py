"""From the backbone's features to a survey: the two spaces and the thingness of `fused/meaning.py`."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import conv2d, gelu, interpolate, linear, normalize, pad, pixel_shuffle

from ...arrays import Array
from ..fused.meaning import DIMENSIONS
from .backbone import TAPS, WIDTH

FINER = 2
"""The survey has this many steps across a patch."""

_HIDDEN, _KEYS = 64, 32
_TRAITS = DIMENSIONS + 1
_PATCHES_PER_UNIT = 6  # of place
_SHARPNESS = 12.25  # of the attention, per unit of cosine
_KIND_SCALE = 3.5  # which puts unlike things about 3 apart

LAYERS = {
    "features": (_HIDDEN, len(TAPS) * WIDTH),
    "place": (_HIDDEN, 2),
    **{f"around {turn}": (_HIDDEN, 1, 3, 3) for turn in range(2)},
    **{f"{name} {turn}": (_HIDDEN, _HIDDEN) for turn in range(2) for name in ("inner", "outer")},
    "key": (_KEYS, _HIDDEN),
    "heard": (_HIDDEN, _HIDDEN),
    "coarse": (_TRAITS, _HIDDEN),
    "fine": (_TRAITS * FINER**2, _HIDDEN),
}
"""The shape of each layer's weights. Its offsets have the same name, and then " offset"."""

Layers = Mapping[str, Tensor]


@torch.inference_mode()
def survey_of(features: Tensor, weights: Mapping[str, Array]) -> Array:
    """As (traits, rows, cols), from the `features` (rows, cols, width) of the patches."""
    layers = {name: torch.tensor(own, dtype=torch.float32, device=features.device) for name, own in weights.items()}
    fitted = identities(features, layers).cpu()
    return torch.cat((fitted[:DIMENSIONS], _kinds(features[..., -WIDTH:].cpu()), fitted[DIMENSIONS:])).numpy()


def identities(features: Tensor, layers: Layers) -> Tensor:
    """The fitted traits: coordinates in which the parts of one object lie close together, and then the thingness."""
    rows, columns, _ = features.shape
    steps = [torch.arange(count, device=features.device) - (count - 1) / 2 for count in (rows, columns)]
    place = torch.stack(torch.meshgrid(*steps, indexing="ij"), dim=-1) / _PATCHES_PER_UNIT
    state = _dense(layers, "features", features) + _dense(layers, "place", place)
    state = state + _from_neighbours(layers, 0, state)
    state = state + _from_kin(layers, state)
    state = state + _from_neighbours(layers, 1, state)
    within_patches = pixel_shuffle(_dense(layers, "fine", state).permute(2, 0, 1), FINER)
    return _finer(_dense(layers, "coarse", state)) + within_patches


def _dense(layers: Layers, name: str, inputs: Tensor) -> Tensor:
    return linear(inputs, layers[name], layers[f"{name} offset"])


def _from_neighbours(layers: Layers, turn: int, state: Tensor) -> Tensor:
    planes = pad(state[None].permute(0, 3, 1, 2), (1, 1, 1, 1), mode="replicate")
    around = conv2d(planes, layers[f"around {turn}"], layers[f"around {turn} offset"], groups=_HIDDEN)
    inner = gelu(_dense(layers, f"inner {turn}", state + around[0].permute(1, 2, 0)))
    return _dense(layers, f"outer {turn}", inner)


def _from_kin(layers: Layers, state: Tensor) -> Tensor:
    """Attention: each patch hears the mean of those like it, and so where its object's middle is."""
    patches = state.flatten(0, 1)
    keys = normalize(_dense(layers, "key", patches), dim=1)
    heard = torch.softmax(_SHARPNESS * keys @ keys.T, dim=1) @ patches
    return _dense(layers, "heard", heard).reshape(state.shape)


def _kinds(features: Tensor) -> Tensor:
    """The photo's own principal components. Nothing is fitted, so they also tell apart what no training photo did."""
    directions = normalize(features.flatten(0, 1), dim=1)
    centred = directions - directions.mean(dim=0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -DIMENSIONS:]
    return _finer(_KIND_SCALE * (centred @ axes).reshape(*features.shape[:2], DIMENSIONS))


def _finer(patches: Tensor) -> Tensor:
    """From (rows, cols, traits) to the survey's form."""
    return interpolate(patches.permute(2, 0, 1)[None], scale_factor=FINER, mode="bilinear")[0]
