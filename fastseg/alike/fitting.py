"""Fit a model to the marks on one image or several."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..prompts.roster import has_rest
from .examples import Examples, check_class_count, examples_of
from .learning import inputs_for, learn
from .lens import Lens
from .model import Model, brightest_of, depth_gain, describe_kind, tones_at, white_of
from .relief import relief_count
from .subject import Lesson, Subject
from .tones import tones_of

Source = Callable[[], Lesson]
"""It is called twice, so that many images need not be in memory at once."""


class _First(NamedTuple):
    """The image that the others must match."""

    kind: str
    white: float
    brightest: float


def fit_model(sources: Sequence[tuple[str, Source]], background: int | None) -> tuple[Model, Lens]:
    """From images that each have a name for errors, or "". Returns the last one's lens too."""
    first: _First | None = None
    drawn, gains, colours, dtypes = [], [], [], []
    for name, source in sources:
        try:
            subject, marks = lesson = source()
            first = first or _first_of(subject, is_alone=len(sources) == 1)
            gains.append(_gain_for(subject, first))
            drawn.append(examples_of(lesson, len(sources)))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") if name else error from None
        colours.append(subject.pixels[tuple(drawn[-1].points.T)] * np.float64(gains[-1]))
        dtypes.append(marks.dtype)
    values = np.concatenate([own.values for own in drawn])
    if first is None or len(values) == 0:
        where = "" if first is None or subject.inside is None else " inside the mask"
        raise ValueError(f"scribbles hold no marks{where}: set some pixels to a label from 1 up")
    labels = list(dict.fromkeys(values.tolist()))
    check_class_count(len(labels))

    tones = tones_of(*_sorted_out(colours, drawn))
    features = []
    for (_, source), own, gain in zip(sources, drawn, gains, strict=True):
        lens = Lens(source().subject, tones_at(tones, gain))
        features.append(lens.features(own.points))
    marked, anywhere = _sorted_out(features, drawn)
    order = np.argsort(labels)
    classes = order[np.searchsorted(labels, values, sorter=order)]
    axes = len(subject.shape)
    inputs = inputs_for(len(tones.mix), relief_count(axes), len(lens.scales))
    if has_rest(labels, background):
        # Unmarked pixels stand for the rest. Those of a class among them are outnumbered by its marks.
        marked = np.concatenate((marked, anywhere))
        classes = np.append(classes, np.full(len(anywhere), len(labels)))
        labels.append(0)
    network = learn(marked, classes, anywhere, inputs)
    dtype = dtypes[0] if len(set(dtypes)) == 1 else _widest(dtypes)
    return Model(np.array(labels).astype(dtype), axes, subject.spacing, first.white, tones, network), lens


def _first_of(subject: Subject, is_alone: bool) -> _First:
    brightest = 0.0 if is_alone else brightest_of(subject.pixels, subject.inside)
    return _First(describe_kind(len(subject.shape), subject.pixels.shape[3]), white_of(subject.pixels.dtype), brightest)


def _gain_for(subject: Subject, first: _First) -> float:
    pixels = subject.pixels
    if (kind := describe_kind(len(subject.shape), pixels.shape[3])) != first.kind:
        raise ValueError(f"it is {kind}, but the first is {first.kind}: a classifier learns from one kind")
    if white_of(pixels.dtype) == first.white:
        return 1.0
    return depth_gain(brightest_of(pixels, subject.inside), pixels.dtype, first.brightest, first.white)


def _sorted_out(rows: list[Array], drawn: list[Examples]) -> tuple[Array, Array]:
    """Each image's rows for its examples, as those of all marks and those from anywhere."""
    parts = [np.split(own, [len(examples.values)]) for own, examples in zip(rows, drawn, strict=True)]
    marked, anywhere = map(np.concatenate, zip(*parts, strict=True))
    return marked, anywhere


def _widest(dtypes: list[np.dtype]) -> np.dtype:
    """One for the labels of them all, which are never negative."""
    common = np.result_type(*dtypes)
    return np.dtype(np.uint64) if common.kind == "f" and np.dtype(np.uint64) in dtypes else common
