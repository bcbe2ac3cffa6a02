"""The folders of compiled kernels."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile


class Store:
    """Files of bytes, in the first of some folders that can be written to, or in a read-only one before it."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.readable: list[Path] = []
        self.writable: Path | None = None
        for folder in folders:
            self.readable.append(folder)
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=folder).close()
                self.writable = folder
                break

    def use_only(self, folder: Path) -> None:
        self.readable, self.writable = [folder], folder

    def holds(self, name: str) -> bool:
        return any(os.path.exists(folder / name) for folder in self.readable)

    def read(self, name: str) -> Iterator[bytes]:
        """Each folder's copy of a file."""
        for folder in self.readable:
            with suppress(OSError):
                yield (folder / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        """Replace a file in one step. A full disk costs the next process its cache, and not this one its result."""
        if self.writable is None:
            return
        draft = self.writable / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):
            try:
                draft.write_bytes(content)
                os.replace(draft, self.writable / name)
            finally:
                draft.unlink(missing_ok=True)
