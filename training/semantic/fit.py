"""The steps of the semantic method's fit."""

from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from torch.multiprocessing import spawn

from fastseg.arrays import Array
from fastseg.methods.fused.matrices import fitted_matrices
from fastseg.methods.semantic import HEAD

from ..chance import Chance
from ..fit import PROCESSES, fit_stage
from ..photos import Album
from .gallery import Gallery, hang
from .head import fit_heads
from .network import STAGES, widened

_PICTURES = 4200
_HEAD_STEPS = 3400


def fit(folder: Path, effort: float, seed: int) -> dict[str, Array]:
    """The head's weights and the network's, from the pictures in `folder` and generated scenes."""
    album = Album(folder, lifelike=True)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        spawn(hang, (album, scratch, ceil(effort * _PICTURES), seed), PROCESSES)
        gallery, head = Gallery(scratch), scratch / "head.npz"
        spawn(
            fit_heads, (gallery, gallery.halves(album.photo_count), ceil(effort * _HEAD_STEPS), seed, head), PROCESSES
        )
        network = widened(fitted_matrices(), Chance(seed))
        for index, stage in enumerate(STAGES):
            network = fit_stage(gallery, stage.scaled(effort), seed * len(STAGES) + index, network)
        with np.load(head) as weights:
            return network | {HEAD + name: own for name, own in weights.items()}
