"""Writing a file without ever harming another, or the one that it replaces."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .formats import extension
from .raster import FilePath, Unusable

DRAFT_PREFIX = ".fastseg-"


def check_output(path: FilePath, extensions: Collection[str], inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that has the wrong extension, is one of the inputs, or is not in a folder."""
    for source in inputs:
        if same_file(path, source):
            raise ValueError(f"cannot write {path}: it would overwrite the input {source}; choose another name")
    if extension(path) not in extensions:
        raise ValueError(
            f"cannot write {path}: that format is lossy or unfit for this output; use {', '.join(extensions)}"
        )
    if Path(path).is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {Path(path).parent}")


def same_file(first: FilePath, second: FilePath) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path that takes `path`'s place once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}{extension(path)}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except Unusable as error:
        raise ValueError(f"cannot write {path}: {error}") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror or f"Cannot write ({error})", os.fspath(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
