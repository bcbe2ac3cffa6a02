"""`classify` and `Classifier`."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Array
from ..checks import ChannelAxis
from .applying import labels_in, with_marks
from .fitting import Source, fit_model
from .model import Model
from .predicting import predict_labels, predict_shares
from .subject import GivenSpacing, Lesson, lesson_of
from .tiles import whole


class Classifier:
    """Learns classes from the marks on one image or several, and finds them in others.

    Once fitted it is small and picklable, keeps no reference to its inputs, and many threads may predict with it.

    >>> import numpy as np, fastseg
    >>> image = np.zeros((60, 80)); image[:, 10::20] = 1
    >>> scribbles = np.zeros((60, 80), np.uint8); scribbles[20:40, 10] = 2; scribbles[30, 11:29] = 1
    >>> classifier = fastseg.Classifier().fit(image, scribbles)
    >>> int((classifier.predict(image[:, 20:]) == 2).sum())
    180
    """

    __slots__ = ("_model",)

    def __init__(self) -> None:
        self._model: Model | None = None

    @property
    def labels(self) -> tuple[int, ...]:
        """Those that it gives, in ascending order, as the planes of `probabilities` are."""
        return tuple(sorted(map(int, self._fitted().labels)))

    def fit(
        self,
        image: ArrayLike | Sequence[ArrayLike],
        scribbles: ArrayLike | Sequence[ArrayLike],
        *,
        background: int | None = None,
        channel_axis: ChannelAxis = "auto",
        spacing: GivenSpacing | Sequence[GivenSpacing] = None,
        mask: ArrayLike | Sequence[ArrayLike | None] | None = None,
    ) -> Self:
        """Learn afresh from an image and its scribbles, or from lists of both. The options are those of `Segmenter`.

        With lists, `spacing` and `mask` are each one for all images, or a list. An image need not show every label.
        """
        sources = _sources(image, scribbles, channel_axis, spacing, mask)
        self._model, _ = fit_model(sources, checks.check_background(background))
        return self

    def predict(
        self, image: ArrayLike, *, channel_axis: ChannelAxis = "auto", spacing: GivenSpacing = None, mask: Any = None
    ) -> Any:
        """A label for every pixel, in the dtype of the scribbles. Given a Dask array, it returns a lazy one.

        The image must have the channels of those that were learnt from. Without `spacing` it has theirs too.
        """
        return predict_labels(self._fitted(), image, channel_axis, spacing, mask)

    def probabilities(
        self, image: ArrayLike, *, channel_axis: ChannelAxis = "auto", spacing: GivenSpacing = None, mask: Any = None
    ) -> Any:
        """As `predict`, but float32 (labels, *shape) that sums to 1 at every pixel, or to 0 outside the mask.

        >>> import numpy as np, fastseg
        >>> image = np.eye(8)
        >>> fastseg.Classifier().fit(image, image + 1).probabilities(image).shape
        (2, 8, 8)
        """
        return predict_shares(self._fitted(), image, channel_axis, spacing, mask)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.npz` archive, under any name but an image's. It is replaced wholly or not at all."""
        from .stored import write_model

        write_model(path, self._fitted())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The classifier that was saved.

        >>> import fastseg, numpy as np, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "diagonal.npz")
        ...     fastseg.Classifier().fit(np.eye(8), np.eye(8) + 4).save(path)
        ...     fastseg.Classifier.load(path).labels
        (4, 5)
        """
        from .stored import read_model

        classifier = cls()
        classifier._model = read_model(path)
        return classifier

    def _fitted(self) -> Model:
        if self._model is None:
            raise ValueError("this Classifier is not fitted: call fit first, or use Classifier.load")
        return self._model


def _is_list(value: Any, axes: int) -> bool:
    """Whether it lists things of so many `axes` or more, and is not itself one that is written as lists."""
    return isinstance(value, list | tuple) and (not value or value[0] is None or np.ndim(value[0]) >= axes)


def _sources(
    image: Any, scribbles: Any, channel_axis: ChannelAxis, spacing: Any, mask: Any
) -> list[tuple[str, Source]]:
    def kept(lesson: Lesson) -> Source:
        return lambda: lesson

    if not _is_list(scribbles, 2):
        return [("", kept(lesson_of(image, scribbles, channel_axis, spacing, mask)))]
    count = len(scribbles)
    lists = {
        "image": image,
        "spacing": spacing if _is_list(spacing, 1) else [spacing] * count,
        "mask": mask if _is_list(mask, 2) else [mask] * count,
    }
    for name, own in lists.items():
        if not isinstance(own, list | tuple) or len(own) != count:
            raise ValueError(f"scribbles is a list of {count}, so {name} must be a list of as many")
    return [
        (f"image {index}", partial(lesson_of, own, scribbles[index], channel_axis, sizes, inside))
        for index, (own, sizes, inside) in enumerate(zip(*lists.values(), strict=True))
    ]


def classify(
    image: ArrayLike,
    scribbles: ArrayLike,
    *,
    background: int | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: GivenSpacing = None,
    mask: ArrayLike | None = None,
) -> Array:
    """Give every pixel the label of the marks that it looks like, wherever those are.

    The result has the shape, dtype and label values of `scribbles`, and keeps its marks. See `Segmenter` for the
    image and the options.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 9, 9, 0, 0, 9, 9]])
    >>> fastseg.classify(image, np.array([[7, 7, 200, 200, 0, 0, 0, 0]])).tolist()
    [[7, 7, 200, 200, 7, 7, 200, 200]]
    """
    lesson = lesson_of(image, scribbles, channel_axis, spacing, mask)
    model, seen = fit_model([("", lambda: lesson)], checks.check_background(background))
    labels = labels_in(model, seen.lens, whole(lesson.subject.pixels.shape[:3])).reshape(lesson.marks.shape)
    return with_marks(labels, lesson)
