"""From a photo's levels to DINOv2's features (Oquab et al., 2024), one vector for each patch."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ...arrays import Array
from ...regions.cells import pooled
from ...regions.levels import TOP_LEVEL

TAPS = 3, 8, 12
"""The layers whose features are taken. Early ones know where an edge lies, and late ones what is on each side."""

WIDTH = 384
"""Of each layer's features."""

_PATCH = 14  # pixels across
_MOST_PATCHES, _LEAST_PATCHES = 560, 64  # the time is in proportion
_LEAST_AREA = 36  # of a patch, in the photo's own pixels
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of the colours that it was trained on


@torch.inference_mode()
def features_of(backbone: Any, levels: Array, spacing: tuple[float, ...]) -> Tensor:
    """As (rows, cols, TAPS × WIDTH), on the backbone's device. The patches cover the photo exactly."""
    rows, columns = _patches(levels.shape[1:3], spacing[1:])
    picture = _as_picture(levels, (rows * _PATCH, columns * _PATCH))
    layers = backbone(picture.to(backbone.device), output_hidden_states=True).hidden_states
    of_patches = [backbone.layernorm(layers[tap][0, 1:]) for tap in TAPS]  # the first token is the whole picture's
    return torch.cat(of_patches, dim=1).reshape(rows, columns, -1)


def _patches(shape: tuple[int, ...], spacing: tuple[float, ...]) -> tuple[int, int]:
    """How many rows and columns of about square patches to cut a photo into."""
    count = min(max(math.prod(shape) / _LEAST_AREA, _LEAST_PATCHES), _MOST_PATCHES)
    tallness = shape[0] / shape[1] * spacing[0] / spacing[1]
    rows = round(min(max(math.sqrt(count * tallness), 1), count))
    return rows, max(round(count / rows), 1)


def _as_picture(levels: Array, size: tuple[int, int]) -> Tensor:
    """Standardised RGB of a `size`. A large photo is first averaged over blocks, which needs no copy of it."""
    tall, wide = (max(extent // (2 * side), 1) for extent, side in zip(levels.shape[1:3], size, strict=True))
    planes = torch.from_numpy(pooled(levels, (1, tall, wide))).transpose(0, 1)
    picture = interpolate(planes, size, mode="bilinear", antialias=True) / TOP_LEVEL
    if picture.shape[1] == 2:
        picture = torch.cat((picture, picture.mean(dim=1, keepdim=True)), dim=1)
    return (picture - torch.tensor(_MEAN)[:, None, None]) / torch.tensor(_SPREAD)[:, None, None]
