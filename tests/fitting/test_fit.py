"""The twin's gradients, and the command that refits the weights. These need PyTorch."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from albums import make_album
from numpy.testing import assert_allclose, assert_array_equal

import fastseg
from fastseg.methods.fused.clues import gather_clues
from fastseg.methods.fused.layers import GROWTH_BOUNDS, RELU
from fastseg.methods.fused.matrices import fitted_matrices
from fastseg.methods.fused.network import Network
from fastseg.methods.fused.ranking import conductances, rank
from fastseg.methods.fused.rows import BARRED
from training import easy
from training.chance import Chance

torch = pytest.importorskip("torch")
twin_layers = pytest.importorskip("training.twin_layers")
TwinLayers, GROWTH = twin_layers.TwinLayers, twin_layers.GROWTH
twin_ranking = pytest.importorskip("training.twin_ranking").twin_ranking
twin_network = pytest.importorskip("training.twin_network")
fit = pytest.importorskip("training.fit")


class PlainLayers:
    """The layers in PyTorch's own operations, whose gradients it derives itself."""

    def __init__(self, matrices):
        self.matrices = matrices

    def dense(self, name, activation, *inputs, plus=None, at=None):
        x, matrix = torch.hstack([torch.as_tensor(own) for own in inputs]), self.matrices[name]
        offset = matrix[-1] if plus is None else plus if at is None else plus[at.astype(int)]
        out = x @ matrix[: x.shape[1]] + offset
        return (
            (1 + out.clamp(*GROWTH_BOUNDS) / 16) ** 16
            if activation == GROWTH
            else out.relu()
            if activation == RELU
            else out
        )

    def spread(self, rows, costs, pace, ends, slots):
        nodes = list(rows.reshape(slots, -1, rows.shape[1]).unbind(1))
        forth = [(a, b, cost) for (a, b), cost in zip(ends.T, costs * pace, strict=True)]
        for source, target, cost in forth + [(b, a, cost) for a, b, cost in forth[::-1]]:
            nodes[target] = torch.maximum(nodes[target], nodes[source] - cost)
        return torch.stack(nodes, 1).reshape(rows.shape)

    def rivals(self, rows, slots):
        own = rows.reshape(slots, -1, rows.shape[1])
        return torch.cat([own[torch.arange(slots) != slot].amax(0) for slot in range(slots)])

    def means(self, rows, groups):
        members = torch.from_numpy(groups.of_row == np.arange(groups.number)[:, None]).float()
        return members @ rows / members.sum(1, keepdim=True).clamp(min=1)


def plain_ranking(graph, layout, clues, costs, verdicts):
    odds, leaks = verdicts
    posterior = (odds - 30 * torch.from_numpy(clues.candidates[BARRED]).reshape(odds.shape)).softmax(0)
    leak = torch.from_numpy(layout.size) * (posterior * leaks).sum(0).exp()
    low, high = torch.from_numpy(graph.ends.astype(int))
    affinity = (
        conductances(torch.from_numpy(layout.area), costs) / (posterior[:, low] - posterior[:, high]).abs().sum(0).exp()
    )
    joined = torch.zeros(len(leak), len(leak)).index_put((low, high), affinity)
    joined = joined + joined.T
    return torch.linalg.solve(torch.diag(joined.sum(0) + leak) - joined, (leak * posterior).T).T


@pytest.fixture
def problem():
    image, scribbles = np.random.default_rng(0).random((30, 40, 3)), np.zeros((30, 40), np.uint8)
    scribbles[5, 5:20], scribbles[20, 10:30], scribbles[10:25, 35] = 1, 2, 3
    segmenter = fastseg.Segmenter(image, regions=40)
    scene, prompts = segmenter.scene, segmenter.prompts(scribbles, boxes={2: (12, 4, 28, 33)})
    layout = scene.prepared.layout
    return scene.graph, layout, gather_clues(scene.grid, scene.graph, layout, prompts, scene.method.tuning)


def test_the_twin_ranks_as_the_package_does(problem):
    (graph, layout, clues), weights = problem, fastseg.Fused().tuning
    network = Network(fitted_matrices())
    costs = network.edge_costs(layout)
    verdicts = network.judge(clues, costs)
    expected = rank(graph, layout, clues, conductances(layout.area, costs), verdicts, weights).belief
    layers = TwinLayers({name: torch.from_numpy(matrix) for name, matrix in fitted_matrices().items()})
    twin_costs = twin_network.edge_costs(layers, layout)
    given = twin_costs, twin_network.judge(layers, clues, twin_costs), round(weights.ranking_steps)
    assert_allclose(given[1], verdicts, atol=1e-3)
    is_allowed = clues.candidates[BARRED].reshape(expected.shape) == 0
    assert_allclose(twin_ranking(graph, layout, clues, *given)[1].numpy()[is_allowed], expected[is_allowed], atol=0.01)


def test_the_twins_gradients_are_those_that_pytorch_derives(problem):
    graph, layout, clues = problem
    matrices = {name: torch.tensor(own, requires_grad=True) for name, own in fit.fresh_matrices(Chance(0)).items()}
    probe = torch.from_numpy(Chance(1).noise(clues.owner.shape))
    found = []
    for layers, ranked in (
        (TwinLayers, lambda *given: twin_ranking(*given, 100)[1]),
        (PlainLayers, plain_ranking),
    ):
        costs = twin_network.edge_costs(layers(matrices), layout)
        ranking = ranked(graph, layout, clues, costs, twin_network.judge(layers(matrices), clues, costs))
        found.append(
            [
                ranking.detach(),
                *torch.autograd.grad((ranking * probe).sum(), list(matrices.values()), materialize_grads=True),
            ]
        )
    for ours, theirs in zip(*found, strict=True):
        assert (ours - theirs).norm() <= 0.05 * theirs.norm()


def test_the_command_learns_and_repeats_exactly(tmp_path):
    album_folder = make_album(tmp_path)
    for name in ("a.npz", "b.npz"):
        options = "--effort", "0.005", "-o", tmp_path / name
        subprocess.run(
            [sys.executable, "-m", "training", album_folder, *options], check=True, cwd=Path(__file__).parents[2]
        )
    first, again = (dict(np.load(tmp_path / name)) for name in ("a.npz", "b.npz"))
    for name, matrix in first.items():
        assert_array_equal(matrix, again[name])
    fresh = fit.fresh_matrices(Chance(0))
    tasks = [easy.plain(Chance(9, index)) for index in range(12)]
    before, after = (
        np.mean([task.score(task.solve(fastseg.Fused(matrices=own))) for task in tasks]) for own in (fresh, first)
    )
    assert 1 - after < (1 - before) / 2
