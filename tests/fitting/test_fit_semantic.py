"""The semantic method's fit. It needs the `training` extra, and the real backbone."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from albums import make_album
from numpy.testing import assert_allclose
from skimage import data

import fastseg
from fastseg.methods.fused.matrices import fitted_matrices, read_fitted
from fastseg.methods.semantic import HEAD
from training import easy
from training.chance import Chance

pytest.importorskip("transformers")
network = pytest.importorskip("training.semantic.network")

SHIPPED = read_fitted("fastseg.methods.semantic")


def test_the_network_starts_as_the_default():
    head = {name: own for name, own in SHIPPED.items() if name.startswith(HEAD)}
    method = fastseg.Semantic(matrices=head | network.widened(fitted_matrices(), Chance(0)))
    default = fastseg.Fused(weights=method.tuning)
    ours, theirs = (fastseg.Segmenter(data.coffee(), method=own) for own in (method, default))
    marks = np.zeros((400, 600), np.uint8)
    marks[60:330, 290], marks[30:370, 570] = 3, 1
    for boxes in ({}, {2: (10, 10, 60, 60)}):
        assert_allclose(ours.scores(marks, boxes=boxes), theirs.scores(marks, boxes=boxes), atol=1e-3)


def test_the_command_writes_weights_that_work(tmp_path):
    options = "--method", "semantic", "--effort", "0.005", "-o", tmp_path / "trial.npz"
    command = [sys.executable, "-m", "training", make_album(tmp_path), *options]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    weights = dict(np.load(tmp_path / "trial.npz"))
    assert {name: own.shape for name, own in weights.items()} == {name: own.shape for name, own in SHIPPED.items()}
    assert weights["two: recall"].any() and weights[f"{HEAD}coarse offset"].any()
    tasks = [easy.plain(Chance(9, index)) for index in range(6)]
    assert np.mean([task.score(task.solve(fastseg.Semantic(matrices=weights))) for task in tasks]) > 0.9
