"""`classify` and `Classifier`."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Array, Shape
from ..checks import ChannelAxis
from .applying import labels_in, lens_for, shares_in
from .fitting import Source, fit_model
from .model import Model, check_kind
from .subject import Lesson, lesson_of, subject_of
from .tiles import whole

Spacing = Sequence[float] | None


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
        spacing: Spacing | Sequence[Spacing] = None,
        mask: ArrayLike | Sequence[ArrayLike | None] | None = None,
    ) -> Self:
        """Learn afresh from an image and its scribbles, or from lists of both. The options are those of `Segmenter`.

        With lists, `spacing` and `mask` are each one for all images, or a list. An image need not show every label.
        """
        self._model, _ = fit_model(
            _sources(image, scribbles, channel_axis, spacing, mask), checks.check_background(background)
        )
        return self

    def predict(
        self, image: ArrayLike, *, channel_axis: ChannelAxis = "auto", spacing: Spacing = None, mask: Any = None
    ) -> Any:
        """A label for every pixel, in the dtype of the scribbles. Given a Dask array, it returns a lazy one.

        The image must have the channels of those that were learnt from. Without `spacing` it has theirs too.
        """
        return self._apply(labels_in, np.empty((), self._fitted().labels.dtype), image, channel_axis, spacing, mask)

    def probabilities(
        self, image: ArrayLike, *, channel_axis: ChannelAxis = "auto", spacing: Spacing = None, mask: Any = None
    ) -> Any:
        """As `predict`, but float32 (labels, *shape) that sums to 1 at every pixel, or to 0 outside the mask.

        >>> import numpy as np, fastseg
        >>> image = np.eye(8)
        >>> fastseg.Classifier().fit(image, image + 1).probabilities(image).shape
        (2, 8, 8)
        """
        return self._apply(shares_in, np.empty(len(self.labels), np.float32), image, channel_axis, spacing, mask)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.npz` file, which is replaced wholly or not at all."""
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

        return cls._of(read_model(path))

    @classmethod
    def _of(cls, model: Model) -> Self:
        classifier = cls()
        classifier._model = model
        return classifier

    def _fitted(self) -> Model:
        if self._model is None:
            raise ValueError("this Classifier is not fitted: call fit first, or use Classifier.load")
        return self._model

    def _apply(self, part: Any, like: Array, image: Any, channel_axis: ChannelAxis, spacing: Spacing, mask: Any) -> Any:
        model = self._fitted()
        is_lazy = "dask.array" in sys.modules and isinstance(image, sys.modules["dask.array"].Array)
        image = image if is_lazy else checks.as_image(image)
        shape, axis = checks.spatial_layout(image.shape, _channel_axis(model, image.shape, channel_axis), None)
        check_kind(model, shape, 1 if axis is None else image.shape[axis])
        spacing = model.spacing[-model.axes :] if spacing is None else spacing
        if is_lazy:
            from .lazy import lazily

            return lazily(part, like, model, image, axis, spacing, mask)
        subject = subject_of(image, axis, spacing, mask)
        return part(model, lens_for(model, subject), whole(subject.pixels.shape[:3])).reshape(like.shape + shape)


def _channel_axis(model: Model, shape: Shape, given: ChannelAxis) -> ChannelAxis:
    """The model tells how many axes and channels to expect. If none fit, "auto" stays, and words the error."""
    if not (isinstance(given, str) and given == "auto"):
        return given
    if len(shape) == model.axes + 1:
        return next((axis for axis in (-1, *range(model.axes)) if shape[axis] == model.channels), given)
    return given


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
    spacing: Spacing = None,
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
    model, lens = fit_model([("", lambda: lesson)], checks.check_background(background))
    labels = labels_in(model, lens, whole(lesson.subject.pixels.shape[:3])).reshape(lesson.marks.shape)
    return with_marks(labels, lesson)


def with_marks(labels: Array, lesson: Lesson) -> Array:
    """Copy the marks that are inside the mask into the `labels`."""
    is_marked = lesson.marks != 0
    if lesson.subject.inside is not None:
        is_marked &= lesson.subject.inside.reshape(is_marked.shape)
    np.copyto(labels, lesson.marks, "unsafe", where=is_marked)
    return labels
