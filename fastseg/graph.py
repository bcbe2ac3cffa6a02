"""The region graph, which is all that a method sees of an image."""

from typing import NamedTuple

import numpy as np

from .cells import Cells
from .kernels.adjacency import Links, adjacency, incidence
from .kernels.frame import frame_areas
from .kernels.jit import Array
from .kernels.region_means import region_means
from .limits import MAX_REGIONS


class Graph(NamedTuple):
    """Regions and the boundaries between them. Measures are float32."""

    size: Array  # in cells
    means: Array  # rows of z, y and x in cells, then of each channel
    place: Array  # (3, regions), in hundredths of the image's diagonal
    spread: Array  # of the colours within a region
    frame: Array  # the area over which a region meets the edge of the image or the mask
    rim: Array  # the regions that do
    ends: Array  # (2, edges)
    area: Array  # of the shared boundary
    contrast: Array  # the mean colour step across it
    least_contrast: Array
    links: Links
    mean_size: float
    width: float  # of an average region, in cells

    @property
    def colour(self) -> Array:
        return self.means[3:]


def region_graph(cells: Cells, regions: Array, count: int) -> Graph:
    check_region_count(count)
    faces = [min(cells.extent[1:]) / side for side in cells.extent]
    ends, measures = adjacency(regions, count, cells.colours, np.array(faces, np.float32))
    frame = _frame_area(regions, count, cells.extent, faces)
    if cells.inside is not None:
        outward = ends[1] == count
        frame[ends[0, outward]] += measures[0, outward]
        ends, measures = ends.compress(~outward, axis=1), measures.compress(~outward, axis=1)
    means, extent = region_means(regions, count, cells.colours), np.array(cells.extent, np.float32)
    diagonal = sum((side * n) ** 2 for side, n in zip(cells.extent, regions.shape, strict=True) if n > 1) ** 0.5
    mean_size = (regions.size if cells.inside is None else int(cells.inside.sum())) / max(count, 1)
    return Graph(
        size=means[0],
        means=means[2:],
        place=means[2:5] * (extent * (100 / max(diagonal, 1)))[:, None],
        spread=means[1],
        frame=frame,
        rim=(frame > 0).nonzero()[0],
        ends=ends,
        area=measures[0],
        contrast=measures[1] / measures[0],
        least_contrast=measures[2],
        links=incidence(ends, count),
        mean_size=mean_size,
        width=mean_size ** (1 / max(sum(n > 1 for n in regions.shape), 1)),
    )


def check_region_count(count: float) -> None:
    if count > MAX_REGIONS:
        raise ValueError(f"regions would number {count:,.0f}, past the limit of {MAX_REGIONS:,}: ask for fewer")


def _frame_area(regions: Array, count: int, extent: tuple[float, ...], faces: list[float]) -> Array:
    lengths = [side * (n - 1) for side, n in zip(extent, regions.shape, strict=True)]
    # Objects run right through a thin stack, so its first and last slices are no frame.
    counted = [
        face * (length > 0 and 2 * length >= sorted(lengths)[1]) for face, length in zip(faces, lengths, strict=True)
    ]
    return frame_areas(regions, count, np.array(counted, np.float32))
