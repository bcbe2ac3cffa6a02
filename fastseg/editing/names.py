"""Which labels an editor offers, and what they are called."""

from collections.abc import Collection, Mapping
from itertools import count

import numpy as np

from ..checks import as_numbers, check_label
from ..prompts.prior import GivenPrior

MAX_LABEL = 2**32 - 1
"""The browser holds labels in 32 bits at most."""


def marked_labels(scribbles: np.ndarray) -> set[int]:
    return set(np.unique(scribbles[scribbles != 0]).tolist())


def free_label(taken: Collection[int]) -> int:
    return next(label for label in count(1) if label not in taken)


def objects_of(prior: GivenPrior | None) -> set[int]:
    """A prior's labels. One that leaves no pixel over has its ground among them, and so tells of no objects."""
    if prior is None or isinstance(prior, Mapping):
        return set(prior or ())
    labels = np.ceil(as_numbers("prior", prior))
    return (
        set()
        if labels.all() and labels.max(initial=0) > 1
        else set(map(int, marked_labels(labels[np.isfinite(labels)])))
    )


def default_background(scribbles: np.ndarray | None, objects: Collection[int]) -> int:
    """1, unless the caller has plainly used 1 for an object."""
    used = (set() if scribbles is None else marked_labels(scribbles)) | set(objects)
    return free_label(used) if used == {1} or 1 in objects else 1


def name_brushes(
    labels: Collection[int], names: dict[int, str], background: int | None, dtype: np.dtype
) -> dict[int, str]:
    """A name for each label, in ascending order, with the background and at least one object among them."""
    offered = {*labels, *names, *([background] if background else [])}
    if offered <= {background}:
        offered.add(free_label(offered))
    for label in offered:
        if check_label("a brush's label", label, dtype) > MAX_LABEL:
            raise ValueError(f"a brush's label is {label}, but the editor takes up to {MAX_LABEL}: renumber it")
    return {
        label: names.get(label, "Background" if label == background else f"Label {label}")
        for label in sorted(map(int, offered))
    }
