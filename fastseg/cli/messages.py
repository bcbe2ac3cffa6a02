"""What the command says."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Collection, Iterable

from ..palette import BRUSHES


def prepare_terminal() -> None:
    """Let any file name be printed, and keep decoders from adding their own lines to ours."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for library in ("tifffile", "nibabel", "imagecodecs", "distributed", "distributed.client"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    for library in ("HF_HUB", "TRANSFORMERS"):  # which set their own levels when they are imported
        os.environ.setdefault(f"{library}_VERBOSITY", "error")
    warnings.filterwarnings("ignore", module="PIL")


def one_line(text: str) -> str:
    """Text in which a file's name can neither break the line nor steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str) -> None:
    print(one_line(text), flush=True)


def warn(text: str) -> None:
    print(one_line(f"fastseg: {text}"), file=sys.stderr, flush=True)


def say_compiling() -> None:
    warn("compiling for this computer; this happens once and takes about half a minute")


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    return " ".join(line.strip() for line in str(error).splitlines()) or type(error).__name__


def list_labels(labels: Collection[int], colors: Iterable[tuple[str, int]] | None, most: int = 20) -> str:
    """Labels, each with the brush that paints it."""
    names = {label: name for name, label in colors or BRUSHES.items()}
    parts = [f"{label} ({names[label]})" if label in names else str(label) for label in sorted(labels)]
    return ", ".join(parts if len(parts) <= most else [*parts[:most], f"... ({len(parts)} in all)"])
