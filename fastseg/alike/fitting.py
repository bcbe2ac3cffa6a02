"""Fit a model to the marks on one image or several."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..prompts.roster import has_rest
from ..regions.ranges import NOT_FINITE
from .examples import Examples, check_class_count, examples_of
from .inputs import inputs_for
from .learning import learn
from .lens import Lens
from .model import Model, brightest_of, depth_gain, describe_kind, tones_at, white_of
from .relief import relief_count
from .subject import Lesson, Subject
from .tones import Tones, as_tones, tones_of, usual_tones
from .walks import leeways_of

Source = Callable[[], Lesson]
"""It is called twice, so that many images need not be in memory at once."""


class _First(NamedTuple):
    """The image that the others must match."""

    kind: str
    white: float
    brightest: float


class _Notes(NamedTuple):
    """What is kept of an image from the first look at it."""

    examples: Examples
    colours: Array  # of the examples, at the first image's depth
    gain: float  # that brings it to that depth
    dtype: np.dtype  # of its scribbles


class Seen(NamedTuple):
    """What a fit on one image found that further marks seldom change."""

    usual: Tones  # of the pixels from anywhere
    lens: Lens


def fit_model(
    sources: Sequence[tuple[str, Source]], background: int | None, seen: Seen | None = None
) -> tuple[Model, Seen]:
    """From images that each have a name for errors, or "". A single one may have been `seen` by an earlier fit."""
    first, notes = _look_at(sources)
    areas = sum((Counter(own.examples.areas) for own in notes), Counter[int]())
    check_class_count(len(areas))
    classes = _classes_of(list(areas), [own.examples for own in notes])
    colours = np.concatenate([own.colours for own in notes])
    usual = seen.usual if seen else usual_tones(colours[classes == len(areas)])
    tones = tones_of(usual, colours, classes)
    leeways = leeways_of(as_tones(colours, tones), classes)

    lens, features = seen and seen.lens, []
    for (name, source), own in zip(sources, notes, strict=True):
        points, own_tones = own.examples.points, tones_at(tones, own.gain)
        with _naming(name):
            if not (seen and lens and lens.has_tones(own_tones)):
                lens = Lens(source().subject, own_tones)
            features.append(lens.features(points, leeways[: len(points)]))
        leeways = leeways[len(points) :]
    assert lens is not None

    axes, is_open = len(lens.subject.shape), has_rest(areas, background)
    inputs = inputs_for(len(tones.mix), relief_count(axes), len(lens.scales))
    joined = features[0] if len(features) == 1 else np.concatenate(features)
    network = learn(joined, classes, np.array(list(areas.values())), inputs, is_open)
    labels = np.array([*areas] + [0] * is_open).astype(_common([own.dtype for own in notes]))
    return Model(labels, axes, lens.subject.spacing, first.white, tones, network), Seen(usual, lens)


def _look_at(sources: Sequence[tuple[str, Source]]) -> tuple[_First, list[_Notes]]:
    first, notes, where = None, [], ""
    for name, source in sources:
        with _naming(name):
            subject, marks = lesson = source()
            first = first or _first_of(subject, is_alone=len(sources) == 1)
            gain = _gain_for(subject, first)
            examples = examples_of(lesson, len(sources))
            colours = subject.pixels[tuple(examples.points.T)].astype(float) * gain
            if not np.isfinite(colours).all():
                raise ValueError(NOT_FINITE)
        notes.append(_Notes(examples, colours, gain, marks.dtype))
        where = where if subject.inside is None else " inside the mask"
    if first is None or not any(own.examples.areas for own in notes):
        raise ValueError(f"scribbles hold no marks{where}: set some pixels to a label from 1 up")
    return first, notes


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        if not name:
            raise
        raise (TypeError if isinstance(error, TypeError) else ValueError)(f"{name}: {error}") from error


def _classes_of(labels: list[int], drawn: list[Examples]) -> Array:
    """Each example's place among the `labels`. Those from anywhere come after the last."""
    places = {label: place for place, label in enumerate(labels)}
    return np.concatenate([np.repeat([*map(places.__getitem__, own.areas), len(labels)], own.counts) for own in drawn])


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


def _common(dtypes: list[np.dtype]) -> np.dtype:
    """One for the labels of them all, which are never negative."""
    if len(set(dtypes)) == 1:
        return dtypes[0]
    common = np.result_type(*dtypes)
    return np.dtype(np.uint64) if common.kind == "f" and np.dtype(np.uint64) in dtypes else common
