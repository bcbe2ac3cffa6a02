"""Opening a file with Pillow, under fastseg's limits in place of its own."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from PIL import Image, PngImagePlugin

_LOCK = threading.Lock()
_USERS: Counter[str] = Counter()
_USUAL: dict[str, Any] = {}


@contextmanager
def opened(path: Path, formats: list[str]) -> Iterator[Any]:
    # Pillow takes 179 megapixels, and 1 MB for each piece of a PNG's metadata. Its limit for all of that stays.
    with _raised(PngImagePlugin, "MAX_TEXT_CHUNK", PngImagePlugin.MAX_TEXT_MEMORY):
        with _raised(Image, "MAX_IMAGE_PIXELS", None):
            image = Image.open(path, formats=formats)
        with image:
            yield image


@contextmanager
def _raised(module: ModuleType, limit: str, value: int | None) -> Iterator[None]:
    """Each limit guards the whole process, so it is put back as soon as no thread needs it raised."""
    with _LOCK:
        if not _USERS[limit]:
            _USUAL[limit] = getattr(module, limit)
            setattr(module, limit, value)
        _USERS[limit] += 1
    try:
        yield
    finally:
        with _LOCK:
            _USERS[limit] -= 1
            if not _USERS[limit]:
                setattr(module, limit, _USUAL[limit])
