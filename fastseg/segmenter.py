"""`segment` and `Segmenter`."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .arrays import Array, Shape, as_codes, from_codes, read_only
from .checks import Boxes, BoxMap, ChannelAxis
from .close_up import close_up
from .methods import DEFAULT, check_method
from .methods.base import Method
from .prompts.form import Prompts
from .prompts.prior import GivenPrior, Prior, check_prior, label_dtype, largest_label
from .regions.levels import to_levels
from .render.renderer import paint_all
from .render.scores import pixel_scores, score_planes
from .scene import Plan, Scene, prepare


class Options(TypedDict, total=False):
    """The keyword options of `Segmenter`, which `segment` and `Canvas` take too."""

    method: str | Method
    regions: int | Literal["pixels"] | ArrayLike | None
    background: int | None
    channel_axis: ChannelAxis
    spacing: Sequence[float] | None
    mask: ArrayLike | None


class Segmenter:
    """An image prepared once, to be segmented with any number of scribbles.

    It is immutable, keeps no reference to its inputs, and many threads may use it at once. It pickles, for passing
    between processes and not for storage.

    Parameters
    ----------
    image : array of shape (rows, cols) or (slices, rows, cols), with or without a channel axis
        Any real dtype. Three channels are taken as sRGB.
    method : a name such as "lgc", or an object with settings such as `LGC(alpha=0.9)`
    regions : int, "pixels" or a label array of the image's shape
        About how many superpixels to use, or which. By default the method decides from the image's size.
    background : int
        The background's label. With 0, or until that label is marked, every mark is on an object and the rest
        gets 0. Left out, two labels or more share the whole image.
    channel_axis : int, None or "auto"
        None means no channels. "auto" takes a last axis of up to 4, or the last of four axes.
    spacing : one positive number for each spatial axis
        The size of a voxel, in any unit.
    mask : bool array of the image's shape
        Pixels outside it take no part and get label 0, as do its islands that have no marks. The masked
        pixels of an image that is a masked array are outside it too.

    Examples
    --------
    >>> import numpy as np, fastseg
    >>> image = np.zeros((60, 80)); image[20:40, 30:50] = 1
    >>> scribbles = np.zeros((60, 80), np.uint8); scribbles[30, 35:45] = 7
    >>> segmenter = fastseg.Segmenter(image)
    >>> int((segmenter.segment(scribbles) == 7).sum())
    400
    """

    __slots__ = ("_scene",)

    def __init__(
        self,
        image: ArrayLike,
        *,
        method: str | Method = DEFAULT,
        regions: int | Literal["pixels"] | ArrayLike | None = None,
        background: int | None = None,
        channel_axis: ChannelAxis = "auto",
        spacing: Sequence[float] | None = None,
        mask: ArrayLike | None = None,
    ) -> None:
        self._scene = prepare(_checked_plan(image, method, regions, background, channel_axis, spacing, mask))

    @property
    def scene(self) -> Scene:
        """The prepared image, to study or to build on: see docs/architecture.md. Do not write to its arrays."""
        return self._scene

    @property
    def regions(self) -> Array:
        """The superpixels: read-only int32 of the image's shape, numbered from 0, with -1 outside the mask.

        >>> import numpy as np, fastseg
        >>> fastseg.Segmenter(np.eye(2), regions="pixels").regions.tolist()
        [[0, 1], [2, 3]]
        """
        grid = self._scene.grid
        ids = grid.to_pixels(grid.regions.view(np.int32))
        if grid.mask.size:
            ids[~grid.mask] = -1
        ids.flags.writeable = False
        return ids.reshape(self._scene.shape)

    def segment(
        self, scribbles: ArrayLike | None = None, *, boxes: Boxes | None = None, prior: GivenPrior | None = None
    ) -> Array:
        """A label for every pixel, with the shape, dtype and values of `scribbles`.

        In `scribbles`, 0 is unmarked. `boxes` maps labels to half-open (top, left, bottom, right), or to six
        numbers in a volume, or to a list of such; that label appears only inside its boxes, its own marks aside.

        `prior` is a rough result at any resolution, which is snapped to the image's edges, and which marks overrule:
        a label image, or a dict from labels to masks or to probabilities from 0 to 1.

        >>> import numpy as np, fastseg
        >>> image = np.zeros((60, 80)); image[20:40, 30:50] = 1
        >>> int((fastseg.Segmenter(image).segment(boxes={2: (15, 25, 45, 55)}) == 2).sum())
        400
        """
        return _labels(self._scene, scribbles, boxes, prior)

    def scores(
        self, scribbles: ArrayLike | None = None, *, boxes: Boxes | None = None, prior: GivenPrior | None = None
    ) -> Array:
        """Each label's confidence, as float32 (labels, *shape) that sums to 1 at every pixel.

        Planes are in ascending order of label, with a first plane for 0 whenever 0 can result. The largest score
        is that of the label which `segment` returns.

        >>> import numpy as np, fastseg
        >>> scribbles = np.zeros((8, 8), int); scribbles[0, 0], scribbles[7, 7] = 1, 2
        >>> fastseg.Segmenter(np.eye(8)).scores(scribbles).shape
        (2, 8, 8)
        """
        shape = self._scene.shape
        marks, clipped, rough = check_prompts(scribbles, boxes, prior, shape)
        if close := close_up(self._scene.plan(), rough, marks, clipped):
            return close.scores().reshape(-1, *shape)
        scene, prompts = _posed(self._scene, marks, clipped, rough)
        return pixel_scores(scene, prompts, scene.solve(prompts), score_planes(scene, prompts)).reshape(-1, *shape)

    def prompts(self, scribbles: ArrayLike | None = None, *, boxes: Boxes | None = None) -> Prompts:
        """What the method reads of these marks and boxes, for use with `scene`."""
        return _posed(self._scene, *check_prompts(scribbles, boxes, None, self._scene.shape))[1]


def _labels(source: Plan | Scene, scribbles: ArrayLike | None, boxes: Boxes | None, prior: GivenPrior | None) -> Array:
    marks, clipped, rough = check_prompts(scribbles, boxes, prior, source.shape)
    if close := close_up(source.plan(), rough, marks, clipped):
        labels = close.labels()
    else:
        scene, prompts = _posed(source, marks, clipped, rough)
        labels = paint_all(scene, prompts, scene.solve(prompts).label)
    return from_codes(labels, marks.dtype).reshape(source.shape)


def _posed(source: Plan | Scene, marks: Array, boxes: BoxMap, prior: Prior | None) -> tuple[Scene, Prompts]:
    """The scene and the prompts to solve."""
    scene = source.with_prior(prior)
    codes = read_only(as_codes(marks))
    table = scene.tally(codes, marks.dtype)
    if len(table) == 0 and not boxes and prior is None:
        where = " inside the mask" if scene.grid.mask.size else ""
        raise ValueError(
            f"scribbles hold no marks{where}: set some pixels to a label from 1 up, or pass boxes or a prior"
        )
    return scene, scene.prompts(table, codes, boxes)


def check_prompts(
    scribbles: ArrayLike | None, boxes: Boxes | None, prior: GivenPrior | None, shape: Shape, least: type | None = None
) -> tuple[Array, BoxMap, Prior | None]:
    """Without `scribbles`, blank ones of a dtype that holds the other prompts' labels, and those of `least`."""
    rough = None if prior is None else check_prior(prior, shape)
    if scribbles is None:
        clipped = checks.check_boxes(boxes, shape, np.dtype(np.uint64))
        dtype = label_dtype(rough) if least is None else np.dtype(least)
        largest = max([largest_label(rough), *clipped])
        return np.zeros(shape, dtype if checks.holds(dtype, largest) else np.min_scalar_type(largest)), clipped, rough
    marks = checks.check_pixel_map("scribbles", scribbles, shape)
    checks.check_not_photo(marks)
    if rough is not None:
        checks.check_label("a label in prior", largest_label(rough), marks.dtype, least=0)
    return marks, checks.check_boxes(boxes, shape, marks.dtype), rough


def plan_for(image: ArrayLike, scribbles: ArrayLike | None, options: Options) -> Plan:
    """One that reads the image's axes by the scribbles' shape, unless the options say how."""
    if scribbles is not None:
        image, marks = checks.as_image(image), checks.as_numbers("scribbles", scribbles)
        _, axis = checks.spatial_layout(image.shape, options.get("channel_axis", "auto"), marks.shape)
        options = {**options, "channel_axis": axis}
    return _checked_plan(image, **options)


def _checked_plan(
    image: ArrayLike,
    method: str | Method = DEFAULT,
    regions: Any = None,
    background: int | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: Sequence[float] | None = None,
    mask: ArrayLike | None = None,
    **unknown: object,
) -> Plan:
    if unknown:
        raise TypeError(f"there is no option {min(unknown)!r}: the options are {', '.join(Options.__annotations__)}")
    method = check_method(method)
    pixels, shape = checks.check_image(image, channel_axis)
    inside = checks.check_mask(mask, pixels, shape)
    return Plan(
        to_levels(np.asarray(pixels), inside),
        shape,
        method,
        regions,
        checks.check_background(background),
        checks.check_spacing(spacing, shape),
        inside,
        channel_axis,
    )


def segment(
    image: ArrayLike,
    scribbles: ArrayLike | None = None,
    *,
    boxes: Boxes | None = None,
    prior: GivenPrior | None = None,
    **options: Unpack[Options],
) -> Array:
    """Segment an image from scribbles, boxes, a rough mask, or any of them together.

    `scribbles` has one whole number for each pixel, 0 where unmarked, and the result has its shape, dtype and
    label values. See `Segmenter` for the image and the options, and `Segmenter.segment` for `boxes` and `prior`.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 0, 9, 9, 9]])
    >>> fastseg.segment(image, np.array([[7, 0, 0, 0, 0, 200]])).tolist()
    [[7, 7, 7, 200, 200, 200]]
    """
    return _labels(plan_for(image, scribbles, options), scribbles, boxes, prior)
