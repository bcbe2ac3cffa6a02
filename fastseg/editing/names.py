"""Which labels an editor offers, and what they are called."""

from collections.abc import Collection, Mapping
from itertools import count

import numpy as np

from ..arrays import Array
from ..checks import as_numbers, check_label
from ..io.labels import distinct
from ..prompts.prior import GivenPrior

BACKGROUND = "Background"

MAX_LABEL = 2**32 - 1
"""The browser holds labels in 32 bits at most."""


def labels_in(layer: Array) -> set[int]:
    return set(distinct(layer).tolist()) - {0} if layer.size else set()


def free_label(taken: Collection[int]) -> int:
    return next(label for label in count(1) if label not in taken)


def default_name(label: int) -> str:
    return f"Label {label}"


def chosen_names(names: Mapping[int, str]) -> dict[int, str]:
    """Those that somebody gave."""
    return {label: name for label, name in names.items() if name.strip() not in ("", default_name(label))}


def is_background_name(name: str) -> bool:
    return name.strip().lower() == BACKGROUND.lower()


def named_background(names: Mapping[int, str]) -> int | None:
    return min((label for label, name in names.items() if is_background_name(name)), default=None)


def objects_of(prior: GivenPrior | None) -> set[int]:
    """A prior's labels. One that leaves no pixel over has its ground among them, and so tells of no objects."""
    if prior is None or isinstance(prior, Mapping):
        return set(prior or ())
    labels = np.ceil(as_numbers("prior", prior))
    if labels.all() and labels.max(initial=0) > 1:
        return set()
    return set(map(int, labels_in(labels[np.isfinite(labels)])))


def default_background(marked: Collection[int], objects: Collection[int], names: Mapping[int, str]) -> int:
    """The label that is named so, or else 1, unless the caller has plainly used 1 for an object."""
    if (named := named_background(names)) is not None:
        return named
    is_taken = 1 in names or 1 in objects or {*marked, *objects} == {1}
    return free_label({*marked, *objects, *names}) if is_taken else 1


def name_brushes(
    labels: Collection[int], names: Mapping[int, str], background: int | None, dtype: np.dtype
) -> dict[int, str]:
    """A name for each label and for the background, in ascending order."""
    offered = {*labels, *names, *([background] if background else [])}
    for label in offered:
        if check_label("a brush's label", label, dtype) > MAX_LABEL:
            raise ValueError(f"a brush's label is {label}, but the editor takes up to {MAX_LABEL}: renumber it")
    return {
        label: names.get(label, BACKGROUND if label == background else default_name(label))
        for label in sorted(map(int, offered))
    }
