"""Scribbles as people save them: label images, or brush strokes on a plain ground or on the photo."""

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array
from ...limits import MAX_LABELS
from ...palette import BLACK
from ...photos import full_scale
from ..formats import read_header
from ..images import image_views
from ..labels import as_labels, distinct
from ..layers import fitted, read_layer, reading
from ..raster import FilePath, Header, Raster, Unusable
from .brushes import find_shades
from .exact import exact_marks
from .fringe import has_fringe, is_photo
from .ground import find_painting
from .naming import Colors, Naming
from .painting import Painting, sample
from .strokes import label_strokes
from .trimaps import trimap_marks


def read_scribbles(
    path: FilePath,
    image: ArrayLike | None = None,
    *,
    colors: Colors | None = None,
    channel_axis: int | None = -1,
    like: FilePath | None = None,
) -> Array:
    """Read the marks for `image`: an integer array of its shape without channels, where 0 is unmarked.

    A label image (grey, or palette indices) keeps its values. Brush strokes may be soft or saved as JPEG, on
    a transparent, black or white ground, or on a copy of `image`. Their colours snap to a fixed palette (blue
    is 1, red 2, green 3, ...: see `fastseg.palette.BRUSHES`), unless `colors` maps them outright, as in
    `{"red": 1, "#00a2e8": 2, (0, 128, 0): 3}`. `channel_axis` is where `image` has channels, if it has any.
    In a trimap, black is 254, white is 255 and grey is unmarked. A scan or a GeoTIFF is brought onto the grid of
    `like`, the image's file.

    Raises `ValueError` if the marks do not fit the image, or if two soft brushes snap to one colour.

    >>> import fastseg, numpy as np, PIL.Image, tempfile
    >>> sheet = np.full((3, 4, 3), 255, np.uint8)
    >>> sheet[0, 0], sheet[2, 3] = (237, 28, 36), (63, 72, 204)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     PIL.Image.fromarray(sheet).save(f"{folder}/strokes.png")
    ...     fastseg.read_scribbles(f"{folder}/strokes.png", np.zeros((3, 4))).tolist()
    [[2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    """
    header = None if like is None else read_header(like)
    views = [] if image is None else image_views(np.asarray(image), channel_axis, header)
    return read_marks(path, views, Naming(colors), header)


def read_marks(path: FilePath, views: list[Array], naming: Naming, image: Header | None) -> Array:
    """`read_scribbles`, for the first of the image's `views` that the file fits."""
    raster = read_layer(path, image)
    is_bare = raster.pixels.ndim > 2 and not raster.has_channels and not read_header(path).names_axes
    may_be_picture = any(view.shape[-1] > 1 for view in views) if is_bare else not raster.verbatim
    with reading(path):
        raster, index = fitted(raster, [view.shape for view in views], may_be_picture)
        return np.require(find_marks(raster, views[index] if views else None, naming), requirements="W")


def find_marks(raster: Raster, photo: Array | None, naming: Naming) -> Array:
    """The first reading that the file allows: a trimap, a label image, exact colours, or brush strokes."""
    marks = None
    if not naming.is_custom:
        marks = None if raster.verbatim else trimap_marks(raster)
        if marks is None and not (raster.has_channels or raster.lossy):
            marks = _label_image(raster)
    if marks is None:
        painting = find_painting(raster, photo)
        marks = _hard_greys(painting) if painting.is_grey and not naming.is_custom else exact_marks(painting, naming)
    if marks is None:
        marks = label_strokes(painting, find_shades(painting, naming))
    if marks.max() > MAX_LABELS and (count := np.count_nonzero(distinct(marks))) > MAX_LABELS:
        raise Unusable(f"its {count:,} labels are past the limit of {MAX_LABELS:,}")
    return marks.reshape(raster.shape)


def _label_image(raster: Raster) -> Array | None:
    """The values of a file with one channel, unless it holds brush strokes."""
    values = as_labels(raster.pixels, "scribbles")
    if raster.verbatim:
        return values
    sheet = values.reshape(-1, values.shape[-1])
    common, counts = np.unique(sample(sheet.ravel()), return_counts=True)
    commonest = int(common[counts.argmax()])
    if raster.palette is not None:
        return values if _indices_are_labels(sheet, raster.palette, commonest) else None
    if is_photo(sheet, backdrop=commonest):
        return None
    if values.itemsize <= 2 and commonest == full_scale(values) and counts.max() > 0.75 * counts.sum():
        return None if has_fringe(commonest - sheet) else _greys_as_labels(values, commonest)
    return None if has_fringe(sheet) else values


def _indices_are_labels(indices: Array, palette: Array, commonest: int) -> bool:
    shown = palette * (palette[:, 3:] / 255)
    is_plain = shown[commonest].min() > 240 or not shown[commonest, :3].any()
    if is_plain and (shown[commonest] != shown[0]).any():  # an optimiser has put the ground at another index
        return bool(indices.all() and indices.max() == len(distinct(indices)))  # unless they count from 1
    contrast = np.abs(shown - shown[0]).max(axis=1).astype(np.uint8)
    return not (is_photo(indices, shown.mean(axis=1), commonest) or has_fringe(indices, contrast))


def _greys_as_labels(greys: Array, ground: int) -> Array:
    """Greys keep their values on any ground, but black cannot."""
    labels = greys * (greys != ground)
    labels[greys == 0] = BLACK
    return labels


def _hard_greys(painting: Painting) -> Array | None:
    """The values of a grey label image that was saved with colour or alpha channels."""
    if painting.ground.shape[1] == 1 or painting.noise or painting.on_photo:
        return None
    pixels = painting.rows(painting.changed)
    if pixels.shape[1] == 4 and (pixels[:, 3] != 255).any():
        return None
    greys = np.zeros(len(painting.pixels), np.uint8)
    ground = painting.ground[0, 0]
    greys[painting.changed] = 255 - pixels[:, 0] if ground else pixels[:, 0]
    if has_fringe(greys.reshape(painting.shape)):
        return None
    greys[painting.changed] = _greys_as_labels(pixels[:, 0], -1)
    return greys
