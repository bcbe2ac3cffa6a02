"""Saved classifiers: NumPy `.npz` archives of plain arrays, with no pickles. See docs/classes.md."""

import os

import numpy as np

from ..checks import check_spacing
from ..io.archives import DAMAGE, write_archive
from ..io.raster import FilePath
from .model import Model
from .network import HIDDEN, Network
from .pyramid import scales_for
from .tones import Tones

VERSION = 1
"""It covers the meaning of the features too, since the weights are of no use with others."""

_VERSION_KEY = "fastseg_classifier_version"


def write_model(path: FilePath, model: Model) -> None:
    members = model._asdict()
    members |= members.pop("tones")._asdict() | members.pop("network")._asdict()
    write_archive(path, {_VERSION_KEY: VERSION, **members})


def read_model(path: FilePath) -> Model:
    name = os.fspath(path)
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
            version = archive[_VERSION_KEY].item()
            if version == VERSION:
                return _checked(dict(archive))
    except DAMAGE as error:
        raise ValueError(f"{name!r} is damaged, or is not from Classifier.save: {error}") from error
    raise ValueError(f"{name!r} is a version {version} classifier, but this fastseg reads up to {VERSION}: upgrade it")


def _checked(members: dict[str, np.ndarray]) -> Model:
    """Kernels trust the shapes."""
    labels, axes = members["labels"], int(members["axes"].item())
    tones, channels = members["mix"].shape
    if not 0 < tones <= channels:
        raise ValueError(f"it mixes {tones} tones from {channels} channels")
    features = sum(scale.planes for scale in scales_for(axes, (1.0, 1.0, 1.0), tones))
    shapes = {
        "labels": (labels.size,),
        "spacing": (3,),
        "white": (),
        "low": (channels,),
        "high": (channels,),
        "mix": (tones, channels),
        "hidden": (HIDDEN, features),
        "hidden_bias": (HIDDEN,),
        "output": (labels.size - 1, HIDDEN),
        "output_bias": (labels.size - 1,),
    }
    for key, shape in shapes.items():
        if members[key].shape != shape or not np.isfinite(members[key]).all():
            raise ValueError(f"its {key} is not {shape} numbers")
    low, high = (members[key].astype(float) for key in ("low", "high"))
    mix, *layers = (np.ascontiguousarray(members[key], np.float32) for key in ("mix", *Network._fields))
    spacing = check_spacing(members["spacing"][-axes:], (1,) * axes)
    return Model(labels, axes, spacing, float(members["white"]), Tones(low, high, mix), Network(*layers))
