"""Fit the head: from any point of an object, the rest of it must lie near, and all else far."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus
from tqdm import trange

from fastseg.arrays import Array
from fastseg.methods.fused.meaning import DIMENSIONS
from fastseg.methods.semantic.head import FINER, LAYERS, identities, survey_of

from ..chance import Chance
from ..fit import keep_to_one_core, share_of_rate
from ..tasks import FIRST_OBJECT, GROUND, UNSCORED
from .gallery import Gallery

_BATCH = 8  # pictures
_ANCHORS = 24  # on each
_MOST_OBJECTS = 12
_LEAST_STEPS = 1.5  # of the survey, that an object must cover
_RATE, _DECAY, _WARM_UP = 2e-3, 0.1, 30
_DROPPED = 0.15  # the share of the features
_GAINS = {"features": 0.5, "fine": 0.1}  # at the start
_NOT_A_PHOTO = 0.4  # times the odds
_CROSS_ENTROPY, _OF_THINGNESS = 0.4, 0.3


class _Target(NamedTuple):
    """One picture's truth, as shares of each step of its survey."""

    picture: int
    odds: float  # of being shown
    objects: Tensor  # (objects, steps)
    appeal: Array  # of each
    scored: Tensor
    things: Tensor | None  # all objects as one, if there is a ground


def fit_heads(rank: int, gallery: Gallery, halves: Sequence[list[int]], steps: int, seed: int, output: Path) -> None:
    """The first process fits the head on every picture. The second gives each picture a survey.

    The network must learn how far to trust a head on a photo that this has never seen. So each of the `halves` is
    surveyed by a head that was fitted on the other.
    """
    keep_to_one_core()
    if rank == 0:
        np.savez(output, allow_pickle=False, **_fit(gallery, [*halves[0], *halves[1]], steps, Chance(seed, 0)))
        return
    for turn, (seen, unseen) in enumerate((halves, halves[::-1]), 1):
        weights = _fit(gallery, seen, math.ceil(0.4 * steps), Chance(seed, turn))
        for index in unseen:
            np.save(gallery.survey_path(index), survey_of(_features(gallery, index), weights))


def _fit(gallery: Gallery, pictures: list[int], steps: int, chance: Chance) -> dict[str, Array]:
    torch.manual_seed(int(chance.integers(2**32)))
    targets = [target for index in pictures if (target := _target(gallery, index))]
    odds = np.array([target.odds for target in targets])
    layers = fresh_layers()
    optimiser = torch.optim.AdamW(layers.values(), _RATE, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
    for step in trange(steps, mininterval=10):
        optimiser.param_groups[0]["lr"] = _RATE * share_of_rate(step, steps, _WARM_UP)
        for at in chance.choice(len(targets), _BATCH, p=odds / odds.sum()):
            kept = (torch.rand(LAYERS["features"][1]) > _DROPPED) / (1 - _DROPPED)
            thinned = layers | {"features": layers["features"] * kept}
            traits = identities(_features(gallery, targets[at].picture), thinned)
            _loss(traits.flatten(1), targets[at], chance).backward()
        torch.nn.utils.clip_grad_norm_(layers.values(), _BATCH)
        optimiser.step()
        optimiser.zero_grad()
    return {name: own.detach().half().numpy() for name, own in layers.items()}


def fresh_layers() -> dict[str, Tensor]:
    layers = {}
    for name, shape in LAYERS.items():
        layers[name] = torch.randn(shape) * _GAINS.get(name, 1) / math.sqrt(3 * math.prod(shape[1:]))
        layers[f"{name} offset"] = torch.zeros(shape[0])
    return {name: own.requires_grad_() for name, own in layers.items()}


def _features(gallery: Gallery, index: int) -> Tensor:
    return torch.from_numpy(gallery.features(index)).float()


def _target(gallery: Gallery, index: int) -> _Target | None:
    subject, picture, _ = gallery.exhibit(index)
    truth = picture.truth
    rows, columns = (FINER * count for count in gallery.features(index).shape[:2])

    def shares(mask: Array) -> Tensor:
        means = cv2.resize(mask.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
        return torch.from_numpy(means.ravel().clip(0, 1))

    areas = np.bincount(truth.ravel()) * (rows * columns / truth.size)
    areas[: FIRST_OBJECT if picture.has_ground else GROUND] = 0
    labels = [label for label in np.argsort(-areas)[:_MOST_OBJECTS] if areas[label] >= _LEAST_STEPS]
    if not labels:
        return None
    appeal = areas[labels] ** 0.6 * (1 + np.equal(labels, FIRST_OBJECT) * (subject == "photo"))
    return _Target(
        picture=index,
        odds=1 if subject in ("photo", "pasted") else _NOT_A_PHOTO,
        objects=torch.stack([shares(truth == label) for label in labels]),
        appeal=appeal / appeal.sum(),
        scored=shares(truth != UNSCORED),
        things=shares(truth > GROUND) if picture.has_ground else None,
    )


def _loss(traits: Tensor, target: _Target, chance: Chance) -> Tensor:
    """Soft IoU and cross-entropy of the mask that each anchor's neighbours in the space make."""
    true = target.objects[chance.choice(len(target.objects), _ANCHORS, p=target.appeal)]
    points = traits[:DIMENSIONS]
    anchors = points[:, torch.multinomial(true**4 + 1e-12, 1)[:, 0]].T
    squares = anchors.square().sum(1, keepdim=True) + points.square().sum(0) - 2 * anchors @ points
    odds = 4 - 3 * torch.log1p(squares.clamp(min=0))  # even at a distance of 1.7, and heavy-tailed like `resemblance`

    found, areas = odds.sigmoid(), true.sum(1)
    shared = (found * true).sum(1)
    iou = shared / ((found * target.scored).sum(1) + areas - shared)
    surprise = (true * softplus(-odds) + (target.scored - true) * softplus(odds)).sum(1)
    loss = (1 - iou + _CROSS_ENTROPY * surprise / (areas + 0.03 * len(target.scored))).mean()
    if target.things is None:
        return loss
    return loss + _OF_THINGNESS * binary_cross_entropy_with_logits(2 * traits[DIMENSIONS], target.things, target.scored)
