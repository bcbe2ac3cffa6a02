"""Which brushes a painting was made with."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ..raster import Unusable
from .chroma import TOO_THIN, split
from .clusters import SAME_COLOR, Cluster, find_clusters
from .cores import DIRECTIONS, Cores, find_cores, length
from .naming import Naming, grey_labels
from .painting import Painting

_FADED = 0.9  # with less of its chroma, a cluster's colour is an estimate
_HAIRLINE = 0.31  # and with less than this of chroma times fullness, a guess
_VIVID = 100
SHORTEST_LINE = 20
_CROSSING = 12  # pixels, which may be no more than a blend where two strokes meet
_SAME_BRIGHTNESS = 20
_OPACITIES = np.linspace(1, 0.25, 16)


class Shade(NamedTuple):
    """One look of a brush: thin strokes show it fainter than thick ones."""

    paint: Array
    opacity: float
    kept: float
    """The share of the paint's chroma that shows."""
    label: int


def find_shades(painting: Painting, naming: Naming) -> list[Shade]:
    """Take each cluster of colour as a shade of a known brush, as an artefact, or as a new brush."""
    cores = find_cores(painting) if len(painting.changed) else None
    if cores is None or not len(cores.weights):
        is_blank = cores is None and (painting.noise == 0 or (painting.pixels == painting.pixels[0]).all())
        if is_blank or (painting.on_photo and painting.noise):
            return []
        raise Unusable("its marks are too faint to tell from noise; save labels as PNG, or use bright paint")
    opacity = _opacity(cores) if painting.on_photo else 1.0
    if opacity < 1:
        unblended = cores.grounds + (cores.colors - cores.grounds) / opacity
        cores = cores._replace(colors=unblended, is_flat=np.zeros_like(cores.is_flat))

    brushes: list[Cluster] = []
    dismissed: list[Cluster] = []
    shades: list[tuple[Cluster, int]] = []
    for cluster in find_clusters(cores, radius=60 if painting.noise or opacity < 1 else 30):
        known = np.argsort([math.dist(brush.color, cluster.color) for brush in brushes])
        owner = next((index for index in known if _is_shade(cluster, brushes[index], naming, painting)), None)
        if owner is not None:
            shades.append((cluster, owner))
        elif _is_artefact(cluster, brushes, painting):
            dismissed.append(cluster)
        else:
            shades.append((cluster, len(brushes)))
            brushes.append(cluster)
    if painting.noise and _has_hairlines(shades, len(brushes), dismissed, painting):
        raise Unusable(TOO_THIN)
    colors = [brush.color for brush in brushes]
    if painting.is_grey and not naming.is_custom:
        labels = grey_labels(colors, are_exact=[brush.is_flat for brush in brushes])
    else:
        labels = naming.labels(colors)
    return [Shade(cluster.unfaded, opacity, cluster.kept, labels[owner]) for cluster, owner in shades]


def _has_hairlines(shades: list[tuple[Cluster, int]], count: int, dismissed: list[Cluster], painting: Painting) -> bool:
    """Whether any of `count` brushes is too thin for its hue to be sure, or a vivid line was taken for an artefact."""
    for brush in range(count):
        own = [cluster for cluster, owner in shades if owner == brush]
        if np.average([each.kept * each.fullness for each in own], weights=[each.weight for each in own]) < _HAIRLINE:
            return True
    lines = [each for each in dismissed if each.weight >= SHORTEST_LINE and np.ptp(each.color) > _VIVID]
    return any(not any(_is_beside(line, known, painting) for known, _ in shades) for line in lines)


def _opacity(cores: Cores) -> float:
    """A translucent brush shows the photo through it: find the opacity at which its colour varies least."""
    totals = cores.weights.cumsum()
    picks = totals.searchsorted(np.linspace(0, totals[-1], 500, endpoint=False))
    pairs = np.random.default_rng(0).choice(picks, (2, 1500))
    colors, grounds = (np.diff(each[:, pairs], axis=1)[:, 0] for each in (cores.colors, cores.grounds))
    gaps = length(grounds[:, None] + (colors - grounds)[:, None] / _OPACITIES[:, None])
    agreement = 3 + (1 / (1 + (gaps / 12) ** 2)).sum(axis=1, where=length(grounds) > 20)
    return float(_OPACITIES[agreement.argmax()]) if agreement.max() > 1.3 * agreement[0] else 1.0


def _is_shade(cluster: Cluster, brush: Cluster, naming: Naming, painting: Painting) -> bool:
    """Whether a cluster is the same brush in a thinner or thicker stroke, and not a second one."""
    distance = math.dist(cluster.color, brush.color)
    if cluster.is_flat or distance <= SAME_COLOR:
        return distance <= SAME_COLOR
    weak, strong = sorted((cluster, brush), key=lambda each: cluster.contrast(each.paint))
    if naming.entry(cluster.color) == naming.entry(brush.color):
        is_thin = weak.fullness < max(0.75, strong.fullness - 0.1)
        is_slight = cluster.weight < (0.15 if weak is cluster else 0.05) * brush.weight
        brighter = float(split(weak.paint - strong.paint)[0])
        is_faded = min(weak.kept, strong.kept) < _FADED and abs(brighter) < _SAME_BRIGHTNESS
        return is_thin or is_slight or is_faded or distance < 50 or _is_beside(cluster, brush, painting)
    is_thin = weak.fullness < min(0.8, strong.fullness - 0.1) and weak.kept >= _FADED  # or its hue has been put back
    is_speck = weak.weight < min(30, 0.15 * strong.weight)
    return (is_thin or is_speck) and _fades_to(strong, weak)


def _fades_to(strong: Cluster, weak: Cluster) -> bool:
    """Whether a cluster lies between another and the ground. JPEG fades colour more than brightness."""
    full_luma, full_chroma = split(strong.paint[:, None] - weak.grounds)
    luma, chroma = split(weak.paint[:, None] - weak.grounds)
    share = ((chroma * full_chroma).sum(axis=0) / (length(full_chroma) ** 2 + 1)).clip(0.2, 1.2)
    chroma_miss = length(chroma - share * full_chroma)
    luma_miss = luma - (luma * full_luma / (full_luma**2 + 1)).clip(0.2, 1.2) * full_luma
    return bool(np.median(np.hypot(chroma_miss, luma_miss) / (np.hypot(length(chroma), luma) + 1)) < 0.25)


def _is_artefact(cluster: Cluster, brushes: list[Cluster], painting: Painting) -> bool:
    """Whether a cluster is JPEG's error at a sharp edge, or a blend beside the strokes of known brushes."""
    if cluster.is_flat:
        return False
    strength = cluster.contrast(cluster.paint) * min(cluster.fullness, 1)
    if painting.on_photo and painting.noise and (cluster.weight < 6 or strength < 1.7 * painting.noise):
        return True
    if not brushes or cluster.weight > 0.15 * brushes[0].weight:
        return False
    return strength < 60 or any(_is_beside(cluster, brush, painting) for brush in brushes)


def _is_beside(cluster: Cluster, brush: Cluster, painting: Painting) -> bool:
    """Whether most of a cluster's pixels have a brush's colour close by, and not as their own soft edge."""
    if cluster.weight > _CROSSING and cluster.contrast(brush.paint) < 0.9 * cluster.contrast(cluster.paint):
        return False
    around = painting.rays(cluster.indices, DIRECTIONS, np.array([1, 2, 4]))
    colors = painting.colors(around)
    to_brush, to_own = (length(colors - each.paint[:, None, None, None]) for each in (brush, cluster))
    is_brush = (to_brush < np.minimum(60, to_own)) & painting.is_changed[around]
    return bool(is_brush.any(axis=(0, 1)).mean() > 0.5)
