"""Plain, slow twins of the kernels. Where SciPy or scikit-image has one, the tests use that instead."""

import itertools

import numba
import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from skimage.color import rgb2lab


def callable_form(helper):
    """Only kernels can call a helper."""
    return numba.njit(lambda *arguments: helper(*arguments))


def random_graph(rng, nodes, edges):
    pairs = np.unique(np.sort(rng.integers(nodes, size=(edges, 2))), axis=0)
    return np.ascontiguousarray(pairs[pairs[:, 0] < pairs[:, 1]].T, np.uint32)


def blobs(rng, shape, count):
    """A map of `count` regions or fewer, numbered without gaps."""
    centres = rng.uniform(0, shape, (count, 3))
    distance = ((np.indices(shape).T[..., None, :] - centres) ** 2).sum(axis=-1)
    return np.unique(distance.argmin(axis=-1).T, return_inverse=True)[1].astype(np.uint32, order="C")


def matrix(ends, weights, count):
    return coo_array((weights, tuple(ends)), shape=(count, count)).tocsr()


def same_partition(a, b):
    pairs = set(zip(np.ravel(a).tolist(), np.ravel(b).tolist(), strict=True))
    return len(pairs) == len(np.unique(a)) == len(np.unique(b))


def face_pairs(shape):
    for here in np.ndindex(shape):
        for axis in range(3):
            there = tuple(at + (a == axis) for a, at in enumerate(here))
            if there[axis] < shape[axis]:
                yield here, there, axis


def pieces(ends, labels):
    joined = ends[:, (labels[ends[0]] == labels[ends[1]]) & (labels[ends[0]] >= 0)]
    return connected_components(matrix(joined, np.ones(joined.shape[1]), len(labels)), directed=False)[1]


def paired_extremes(image):
    """Of one channel, over the eight neighbours in a slice."""
    planes = image.squeeze().reshape(-1, *(1, 1, *image.squeeze().shape)[-2:])
    pairs = [
        (plane[a], plane[b])
        for plane in planes
        for a, b in itertools.combinations(np.ndindex(plane.shape), 2)
        if max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1
    ]
    return min(map(max, pairs)), max(map(min, pairs))


def pool(pixels, cell):
    means = np.empty((pixels.shape[3], *(-(-n // side) for n, side in zip(pixels.shape, cell, strict=False))))
    for at in np.ndindex(means.shape[1:]):
        block = pixels[tuple(slice(i * side, (i + 1) * side) for i, side in zip(at, cell, strict=True))]
        means[(slice(None), *at)] = block.mean(axis=(0, 1, 2))
    return means


def slic_assign(colours, centres, grid, weights):
    nearest = np.empty(colours.shape[1:], int)
    for at in np.ndindex(nearest.shape):
        around = []
        for position, size, count in zip(at, nearest.shape, grid, strict=True):
            starts = (np.arange(count) + 0.5) * size / count
            first = np.clip((starts <= position + 0.5).sum() - 1, 0, max(count - 2, 0))
            around.append(range(first, min(first + 2, count)))
        options = [np.ravel_multi_index(corner, grid) for corner in itertools.product(*around)]
        gaps = (centres[options] - [*at, *colours[(slice(None), *at)]]) ** 2
        nearest[at] = options[(gaps[:, :3] @ weights + gaps[:, 3:].sum(axis=1)).argmin()]
    return nearest


def absorb_fragments(ids, colours, smallest):
    sizes, offers = np.bincount(ids.ravel()), {}
    for here, there, _ in face_pairs(ids.shape):
        contrast = np.abs(colours[(slice(None), *here)] - colours[(slice(None), *there)]).sum()
        for own, other in ((ids[here], ids[there]), (ids[there], ids[here])):
            if own != other and sizes[own] < smallest:
                offers.setdefault(own, []).append((sizes[other] < smallest, contrast, other))
    joins = np.array([(own, min(options)[2]) for own, options in offers.items()]).T
    return pieces(joins, np.zeros(len(sizes), int))[ids]


def watershed(slope):
    lowest = {at: at for at in np.ndindex(slope.shape)}
    for here, there, _ in face_pairs(slope.shape):
        for own, other in ((here, there), (there, here)):
            lowest[own] = min(lowest[own], other, key=slope.__getitem__)
    basins = np.empty(slope.shape, int)
    for start in lowest:
        at = start
        while lowest[at] != at:
            at = lowest[at]
        basins[start] = np.ravel_multi_index(at, slope.shape)
    return basins


def adjacency(ids, colours, face_area):
    found = {}
    for here, there, axis in face_pairs(ids.shape):
        if ids[here] != ids[there]:
            step = np.linalg.norm(colours[(slice(None), *here)] - colours[(slice(None), *there)])
            key = tuple(sorted((int(ids[here]), int(ids[there]))))
            area, total, least = found.get(key, (0, 0, np.inf))
            found[key] = area + face_area[axis], total + face_area[axis] * step, min(least, step)
    return {key: (area, total / area, least) for key, (area, total, least) in found.items()}


def internal_difference(ids, colours):
    weights = np.zeros((ids.size, ids.size))
    for here, there, _ in face_pairs(ids.shape):
        if ids[here] == ids[there]:
            step = np.linalg.norm(colours[(slice(None), *here)] - colours[(slice(None), *there)])
            weights[np.ravel_multi_index(here, ids.shape), np.ravel_multi_index(there, ids.shape)] = step
    heaviest = minimum_spanning_tree(weights).toarray().max(axis=1)
    return [heaviest[ids.ravel() == region].max() for region in range(ids.max() + 1)]


def tree_energy(tree, costs, cut, toll, labels):
    labels = np.asarray(labels)
    links = cut * (labels[tree.parent] != labels[tree.child]) + toll[labels[tree.parent], labels[tree.child]]
    return costs[np.arange(len(labels)), labels].sum() + links.sum()


def least_tree_energy(tree, costs, cut, toll):
    every = itertools.product(range(costs.shape[1]), repeat=len(costs))
    return min(tree_energy(tree, costs, cut, toll, labels) for labels in every)


def two_hop_edges(ends, seeds):
    near = matrix(ends, np.ones(ends.shape[1]), len(seeds)).toarray()
    near += near.T
    linked = near + near @ near > 0
    both = np.outer(seeds >= 0, seeds >= 0)
    linked[both] = (seeds[:, None] == seeds)[both]
    return set(zip(*np.nonzero(np.triu(linked, 1)), strict=True))


def density(points, owner, samples, labels, weights):
    found = np.zeros((3, *owner.shape))
    for channel, region in np.ndindex(owner.shape):
        own = labels == owner[channel, region]
        gaps = (points[:, samples[own]] - points[:, [region]]) ** 2
        like = weights[own] / (1 + gaps[3:].sum(axis=0)) ** 3
        near = (1 + gaps[:3].sum(axis=0)) / weights[own]
        found[:, channel, region] = like.sum(), like.max(initial=0), near.min(initial=1e6)
    return found


def absorb_islands(ends, affinity, labels, anchored):
    piece, labels = pieces(ends, labels), labels.copy()
    kept = np.isin(piece, piece[anchored])
    while True:
        offers = {}
        for _, a, b in sorted(zip(affinity, *ends, strict=True)):
            if kept[a] != kept[b]:
                offers[piece[b if kept[a] else a]] = labels[a if kept[a] else b]
        if not offers:
            return labels
        for island, label in offers.items():
            labels[piece == island], kept[piece == island] = label, True


def runs(image):
    found, at = [], 0
    for row in image.reshape(-1, image.shape[-1]).tolist():
        for value, group in itertools.groupby(row):
            length = len(list(group))
            found += [[at, length, value]] * (value != 0)
            at += length
    return found


def tally(grid, marks):
    sums = {}
    for at in zip(*np.nonzero(marks * grid.mask if grid.mask.size else marks), strict=True):
        cell = tuple(i // side for i, side in zip(at, grid.cell, strict=True))
        row = np.array([1, *cell, *grid.levels[at].tolist()])
        key = int(grid.regions[cell]), int(marks[at])
        sums[key] = sums.get(key, 0) + row
    return sorted([*key, *row.tolist()] for key, row in sums.items())


def brush(shape, points, radius):
    pixels, covered = np.indices(shape).transpose(1, 2, 0), np.zeros(shape, bool)
    for a, b in zip(points, [*points[1:], points[-1]], strict=True):
        along = np.clip((pixels - a) @ (b - a) / max((b - a) @ (b - a), 1e-12), 0, 1)
        covered |= np.linalg.norm(pixels - a - along[..., None] * (b - a), axis=-1) <= radius + 1e-9
    return covered


def tile_any(flags, tile, reach, slices):
    """Whether any flagged cell is within reach of each tile."""
    grown = ndimage.maximum_filter(flags, (2 * slices + 1, 2 * reach + 1, 2 * reach + 1), mode="constant")
    return pool(grown[..., None], (1, tile, tile))[0] > 0


def grow_marks(colours, rest, sources):
    """In one region one row long, where a cell starts at the cost `rest` and label -1."""
    state = {x: (0, label, x, 0) if label >= 0 else (rest[x], -1, x, 0) for x, label in enumerate(sources)}
    done = {}
    while waiting := [x for x in state if x not in done and state[x][1] >= 0]:
        x = min(waiting, key=lambda x: state[x][0])
        _, done[x], origin, steps = state[x]
        for other in {x - 1, x + 1} & set(state) - set(done):
            offer = np.linalg.norm(colours[:, other] - colours[:, origin]) + 2 * (steps + 1)
            state[other] = min(state[other], (offer, done[x], origin, steps + 1), key=lambda s: s[0])
    return [state[x][1] for x in range(len(sources))]


def band_scores(levels, cells, sites, colour_weight, falloff, sharpness, contrast):
    """Each label's score in one RGB window with cells of 2 × 2 pixels."""
    lab = rgb2lab(levels / 65535)
    gain = 1 + contrast**2 / lab.var(axis=(0, 1)).sum()
    colour_weight, sharpness = gain * colour_weight, gain * sharpness
    place = (np.indices(lab.shape[:2]).transpose(1, 2, 0) + 0.5) / 2 - 0.5
    scores = np.zeros((cells.max() + 1, *lab.shape[:2]))
    for label, point in zip(sites.label[: sites.regions], sites.points, strict=False):
        unlike = 1 + colour_weight * ((lab - point[3:]) ** 2).sum(axis=-1)
        scores[label] += (unlike * (1 + falloff * ((place - point[1:3]) ** 2).sum(axis=-1))) ** -2
    prior = np.array([np.kron(cells == label, np.ones((2, 2))) for label in range(len(scores))])
    for taps in ([1, 0, 2, 0, 1], [1, 2, 1]):
        for axis in (1, 2):
            prior = ndimage.convolve1d(prior, taps, axis, mode="constant")
    scores *= prior
    scores /= scores.sum(axis=0)
    for step in (2, 2, 1, 1, 1, 1):
        change = np.zeros_like(scores)
        for a, b in ((np.s_[:-step, :], np.s_[step:, :]), (np.s_[:, :-step], np.s_[:, step:])):
            link = 0.2 / (1 + sharpness * ((lab[a] - lab[b]) ** 2).sum(axis=-1))
            flow = link * (scores[:, *b] - scores[:, *a])
            change[:, *a] += flow
            change[:, *b] -= flow
        scores += change
    return scores
