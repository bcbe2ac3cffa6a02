"""Images and scribbles from files, and results to files."""

from .coco import write_coco
from .cutouts import write_cutout
from .images import read_image, read_spacing
from .labels import write_labels
from .overlays import write_overlay
from .priors import read_prior
from .scribbles import read_scribbles

__all__ = [
    "read_image",
    "read_prior",
    "read_scribbles",
    "read_spacing",
    "write_coco",
    "write_cutout",
    "write_labels",
    "write_overlay",
]
