"""The default method: a ranking in the manner of LGC is the evidence for ATP's tree DP."""

import math
from dataclasses import dataclass, fields

import numpy as np

from ..graph import Graph
from ..inputs import check_weight
from ..kernels.adjacency import edge_gaps
from ..kernels.conjugate_gradient import conjugate_gradient, degrees
from ..kernels.density import DENSITY, LIKENESS, NEARNESS
from ..kernels.grid import Grid
from ..kernels.islands import absorb_islands
from ..kernels.jit import Array
from ..kernels.kruskal import kruskal, orient
from ..kernels.strokes import credible_seeds
from ..kernels.tree_dp import tree_dp_potts
from ..kernels.union_find import pieces
from ..seeds import Seeds
from .base import Guesses, Method, Solution
from .candidates import candidates
from .features import Features, Resemblance, describe
from .tuning import T

f32 = np.float32


@dataclass(frozen=True)
class Fused(Method):
    texture: float = 1.0
    contrast: float = 1.0
    nearness: float = 1.0
    frame: float = 1.0
    ranking: float = 1.0
    smoothness: float = 1.0

    refines = True

    def __post_init__(self) -> None:
        for field in fields(self):
            check_weight(field.name, getattr(self, field.name))

    def region_count(self, shape: tuple[int, ...]) -> float:
        pixels = math.prod(shape)
        return min(T.c2 * pixels**0.6, 16_000) if min(shape) == 1 else min(T.c3 * pixels**0.6, 60_000)

    def cells_across(self, shape: tuple[int, ...]) -> float:
        return 5.5 if min(shape) == 1 else 3.8

    def prepare(self, grid: Grid, graph: Graph) -> Features:
        return describe(graph, self.texture, self.contrast)

    def solve(self, grid: Grid, graph: Graph, prepared: Features, seeds: Seeds, guesses: Guesses) -> Solution:
        features, regions, labels = prepared, len(graph.size), len(seeds.values)
        size = graph.size.take(seeds.region)
        cover = seeds.count / size
        gap = np.sqrt(((seeds.colour - graph.colour.take(seeds.region, axis=1)) ** 2).sum(axis=0))
        cover[gap > T.outlier * graph.spread.take(seeds.region) + T.o0] = 0
        marked = credible_seeds(graph.links, seeds.region, seeds.label, cover, regions, T.rim)
        channel_of, owner = candidates(
            graph, features, np.where(marked >= 0, marked, guesses.label), labels, seeds.background
        )
        at = np.flatnonzero(marked >= 0)
        own, own_channel = marked[at], channel_of[marked[at]]
        stroke = pieces(graph.ends, marked)[0][at]
        length = np.bincount(stroke)[stroke]
        longest = np.zeros(labels, np.int64)
        np.maximum.at(longest, own, length)
        heeded = length >= T.major * longest[own]
        model = Resemblance(features.points, owner, labels)
        ones = np.ones(regions, f32)
        samples = np.full(regions, -1, np.int32)
        samples[at[heeded]] = own[heeded]
        model.add(samples, ones, 256)
        pull = np.zeros(owner.shape, f32)
        rim = np.flatnonzero(graph.frame > 0)
        background, strength = seeds.background, 1.0
        if background < 0:
            nearest = owner[model.found[NEARNESS][:, rim].argmin(axis=0), rim]
            share = np.bincount(nearest, graph.frame[rim], labels)
            background = int(share.argmax())
            strength = float(share[background] / max(share.sum(), 1e-9)) ** T.fpow
        bare = longest[background] == 0
        anchored = marked >= 0
        if seeds.boxes:
            model.add(guesses.label, ones * T.hcol, 256)
            hinted = np.flatnonzero(guesses.label >= 0)
            free = np.logical_or.reduce(list(guesses.inside.values()))
            pull[channel_of[guesses.label[hinted]], hinted] = np.where(free[hinted], T.hseed, T.hout)
            anchored[hinted] = True
            for label in seeds.boxes:
                pass
        elif strength * self.frame > 0.01 or bare:
            found = model.found[:, :, rim]
            rival = found[DENSITY] / model.mass[owner[:, rim]] / found[NEARNESS]
            rival[channel_of[background]] = 0
            trust = 1 / (
                1
                + (T.fres * 1e6)
                * rival.max(axis=0, initial=0)
                * (
                    found[NEARNESS].min(axis=0, initial=1e6)
                    / (found[NEARNESS].min(axis=0, initial=1e6) + 100)
                )
            )
            samples[:] = -1
            samples[rim] = background
            weights = ones.copy()
            weights[rim] = trust * (T.sfcol if bare else T.fcol * strength * self.frame) + 1e-9
            model.add(samples, weights, 64)
            pull[channel_of[background], rim] = trust * (
                T.sfseed if bare else T.fseed * strength * self.frame
            )
            anchored[rim] |= trust > 0.5
        pull[own_channel[heeded], at[heeded]] = T.soft
        leak = T.leak * (1900 / regions) ** 0.7
        for attempt in range(3):
            found = model.found
            posterior = found[DENSITY] * (model.mass**-T.gam).take(owner) + T.nnw * found[LIKENESS] + T.floor
            posterior *= found[NEARNESS] ** (-0.5 * T.dist * self.nearness)
            if bare:
                posterior[channel_of[background]] *= T.sbias
            for label, inside in guesses.inside.items():
                posterior[channel_of[label], ~inside & (owner[channel_of[label]] == label)] = 1e-20
            posterior /= posterior.sum(axis=0)
            change = edge_gaps(posterior, graph.ends, False)
            affinity = features.length * (np.exp(-T.a_d * features.distance - T.a_p / 2 * change) + T.weps)
            lk = leak * (1 + T.lconf * found[LIKENESS].max(axis=0))
            diagonal = degrees(graph.ends, affinity, regions) + pull.sum(axis=0) + lk
            right, ranking = pull + lk * posterior, posterior.copy()
            steps = int(
                T.iters
                * (regions**0.5 if min(grid.regions.shape) == 1 else 2 * regions ** (1 / 3))
                * self.ranking
            )
            for channel in range(len(ranking) - 1):
                conjugate_gradient(
                    graph.ends, affinity, diagonal, right[channel], ranking[channel], steps, 0.0
                )
            ranking[-1] = 1 - ranking[:-1].sum(axis=0)
            overruled = ~heeded & (ranking[own_channel, at] < T.margin)
            if attempt == 2 or not overruled.any():
                break
            new = np.isin(stroke, stroke[overruled]) if attempt == 0 else ~heeded
            heeded |= new
            samples[:] = -1
            samples[at[new]] = own[new]
            model.add(samples, ones, 256)
            pull[own_channel[new], at[new]] = T.soft
        costs = np.log(np.maximum(ranking, 0) + T.reps) + T.cp * np.log(posterior + T.peps)
        costs *= graph.size * f32(-regions / graph.size.sum())
        for label, inside in guesses.inside.items():
            costs[channel_of[label], ~inside & (owner[channel_of[label]] == label)] = 1e6
        costs[:, at] = np.inf
        costs[own_channel, at] = 0
        order = features.distance + T.t_p / 2 * change + T.t_r * edge_gaps(ranking, graph.ends, False)
        tree = orient(graph.ends, kruskal(graph.ends, order, regions), regions)
        channel = tree_dp_potts(
            tree, costs.T.copy(), (T.cut * self.smoothness) * affinity.take(tree.edge) ** T.cutd
        )
        chosen = channel * regions + np.arange(regions)
        result = owner.take(chosen).astype(np.int32)
        if strength < T.strong:
            anchored |= posterior.take(chosen) > T.keep
        else:
            anchored[rim] &= (result[rim] == background) | (marked[rim] >= 0) | bool(seeds.boxes)
            anchored |= (posterior.take(chosen) > T.keepbg) & (result == background)
        absorb_islands(graph.ends, affinity, result, anchored)
        return Solution(result, lambda: (owner, np.maximum(ranking, 0) + 1e-3))
