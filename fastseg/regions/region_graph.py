"""The region graph, which is all that a method sees of an image."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, i64, kernel, u64
from ..compiling.threads import side_by_side
from ..graph.links import Links, edge_distances, incidence
from ..graph.union_find import pieces
from ..limits import MAX_REGIONS
from .adjacency import Boundaries, adjacency
from .cells import Cells
from .frame import frame_areas
from .means import region_means

_WORK_PER_CELL = 6  # as `in_bands` counts it


class Graph(NamedTuple):
    """Regions and the boundaries between them. Measures are float32."""

    size: Array  # in cells
    means: Array  # rows of z, y and x in cells, then of each channel
    place: Array  # (3, regions), in the widths of an average region
    spread: Array  # of the colours within a region
    frame: Array  # the area over which a region meets the edge of the image or the mask
    rim: Array  # the regions that do
    ends: Array  # (2, edges)
    length: Array  # from centre to centre, likewise
    area: Array  # of the shared boundary
    contrast: Array  # the mean colour step across it
    least_contrast: Array
    links: Links
    island: Array | None  # each region's island of the mask
    mean_size: float
    width: float  # of an average region, in cells
    place_width: float  # the same in hundredths of the image's diagonal
    axes: int  # along which the image has several cells
    traits: Array | None = None  # rows of the method's survey at each region's centre, if it makes one

    @property
    def colour(self) -> Array:
        return self.means[3:]


def region_graph(cells: Cells, regions: Array, count: int) -> Graph:
    check_region_count(count)
    faces, frame_faces, cell_to_place, cell_in_place, axes = _geometry(regions.shape, cells.extent)
    boundaries, (size, spread, means) = side_by_side(
        partial(adjacency, regions, count, cells.colours, faces),
        partial(region_means, regions, count, cells.colours),
        pixels=_WORK_PER_CELL * regions.size,
    )
    frame = frame_areas(regions, count, frame_faces)
    if cells.inside is not None:
        outward = boundaries.ends[1] == count
        frame[boundaries.ends[0, outward]] += boundaries.area[outward]
        boundaries = Boundaries(*(measure.compress(~outward, axis=-1) for measure in boundaries))
    mean_size = (regions.size if cells.inside is None else int(cells.inside.sum())) / max(count, 1)
    place_width = (mean_size * cell_in_place) ** (1 / axes)
    place, rim = np.empty((3, count), np.float32), np.empty(count + 1, np.int64)
    on_rim = _place_regions(means, cell_to_place, place_width, frame, place, rim)
    return Graph(
        size=size,
        means=means,
        place=place,
        spread=spread,
        frame=frame,
        rim=rim[:on_rim],
        ends=boundaries.ends,
        length=edge_distances(place, boundaries.ends),
        area=boundaries.area,
        contrast=boundaries.mean_step,
        least_contrast=boundaries.least_step,
        links=incidence(boundaries.ends, count),
        island=None if cells.inside is None else pieces(boundaries.ends, np.zeros(count, np.int32))[0],
        mean_size=mean_size,
        width=mean_size ** (1 / axes),
        place_width=place_width,
        axes=axes,
    )


@kernel
def _place_regions(means: Array, scale: Array, width: float, frame: Array, place: Array, rim: Array) -> int:
    """Fill in `place`, and list the regions that meet the frame. Returns how many do."""
    for axis in range(3):
        for region in range(len(frame)):
            place[axis, region] = means[axis, region] * scale[axis] / f32(width)
    count = u64(0)
    for region in range(len(frame)):
        rim[count] = region
        count += u64(frame[region] > 0)
    return i64(count)


def check_region_count(count: float) -> None:
    if count > MAX_REGIONS:
        raise ValueError(f"regions would number {count:,.0f}, past the limit of {MAX_REGIONS:,}: ask for fewer")


@lru_cache(maxsize=64)
def _geometry(shape: tuple[int, ...], extent: tuple[float, ...]) -> tuple[Array, Array, Array, float, int]:
    """The area of a cell's faces, the same where they count as frame, and its sides in hundredths of the diagonal.

    Then a cell's volume on that scale, and the number of axes.
    """
    sides = np.array(extent, np.float32)
    cells = np.array(shape)
    faces = sides[1:].min() / sides
    lengths = sides * (cells - 1)
    # Objects run right through a thin stack, so its first and last slices are no frame.
    is_frame = (lengths > 0) & (2 * lengths >= np.sort(lengths)[1])
    diagonal = max(math.hypot(*(sides * cells)[cells > 1]), 1)
    scale = sides * (100 / diagonal)
    return faces, faces * is_frame, scale, float(scale[cells > 1].prod()), max(int((cells > 1).sum()), 1)
