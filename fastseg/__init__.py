"""Interactive image segmentation from scribbles, in milliseconds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `fastseg --help` never imports Numba and `segment` no file library.
_HOMES = {
    "segment": "segmenter",
    "Segmenter": "segmenter",
    "Canvas": "editing.canvas",
    "classify": "alike.classifier",
    "Classifier": "alike.classifier",
    "outlines": "render.outlines",
    "matte": "render.matting",
    "cutout": "render.matting",
    "ATP": "methods.atp",
    "LGC": "methods.lgc",
    "Fused": "methods.fused",
    "Semantic": "methods.semantic",
    "warmup": "startup",
    "read_image": "io",
    "read_scribbles": "io",
    "read_prior": "io",
    "read_spacing": "io",
    "write_labels": "io",
    "write_overlay": "io",
    "write_cutout": "io",
    "write_coco": "io",
    "export_dataset": "export",
    "edit": "frontends.notebook",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from .alike.classifier import Classifier as Classifier
    from .alike.classifier import classify as classify
    from .editing.canvas import Canvas as Canvas
    from .export import export_dataset as export_dataset
    from .frontends.notebook import edit as edit
    from .io import read_image as read_image
    from .io import read_prior as read_prior
    from .io import read_scribbles as read_scribbles
    from .io import read_spacing as read_spacing
    from .io import write_coco as write_coco
    from .io import write_cutout as write_cutout
    from .io import write_labels as write_labels
    from .io import write_overlay as write_overlay
    from .methods.atp import ATP as ATP
    from .methods.fused import Fused as Fused
    from .methods.lgc import LGC as LGC
    from .methods.semantic import Semantic as Semantic
    from .render.matting import cutout as cutout
    from .render.matting import matte as matte
    from .render.outlines import outlines as outlines
    from .segmenter import Segmenter as Segmenter
    from .segmenter import segment as segment
    from .startup import warmup as warmup


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastseg' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
