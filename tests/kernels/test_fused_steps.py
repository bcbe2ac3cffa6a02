"""The default method's steps. Each is held to what it means, and not to its own formula."""

import itertools
from importlib.resources import files

import naive
import numpy as np
import pytest
from numba.core import event
from numpy.testing import assert_allclose, assert_array_equal

import fastseg
from fastseg.methods.fused import clues, looks, matrices, ranking, rows
from fastseg.methods.fused.dabs import heed_dabs
from fastseg.methods.fused.decision import cut_tree
from fastseg.methods.fused.look_alikes import drop_look_alikes
from fastseg.methods.fused.looks import COLOUR, SHADES, logarithm, sort_into_shades
from fastseg.methods.fused.resemblance import LIKENESS, NEARNESS, Samples, resemblance
from fastseg.methods.fused.samples import gather_samples
from fastseg.methods.fused.slots import SLOTS
from fastseg.regions.frame import frame_areas, frame_owner
from fastseg.weights import Weights

f32 = np.float32
SIDE = 10


class Tiles:
    """An image of flat square regions, and the clues from a dot in the middle of some."""

    def __init__(self, colours, marked, edit=lambda image, scribbles: None, boxes=None, background=None, **changes):
        colours, self.weights = np.array(colours, float), Weights(**changes)
        self.shape = colours.shape[:2]
        image = colours.repeat(SIDE, 0).repeat(SIDE, 1)
        regions = np.arange(np.prod(self.shape)).reshape(self.shape).repeat(SIDE, 0).repeat(SIDE, 1)
        scribbles = np.zeros(regions.shape, np.uint8)
        scribbles[SIDE // 2 :: SIDE, SIDE // 2 :: SIDE] = marked
        edit(image, scribbles)
        method = fastseg.Fused(weights=self.weights)
        segmenter = fastseg.Segmenter(image, regions=regions, method=method, background=background)
        scene = segmenter.scene
        self.graph, self.layout = scene.graph, scene.prepared.layout
        self.prompts = segmenter.prompts(scribbles, boxes=boxes)
        given = scene.grid, self.graph, self.layout, self.prompts, self.weights
        self.samples, self.marked, self.unit = gather_samples(*given)
        self.clues = clues.gather_clues(*given)

    def clue(self, row):
        return self.clues.candidates[row].reshape(-1, *self.shape)


@pytest.mark.parametrize("count", [7, 10])
def test_resemblance(rng, count):
    points, scales = rng.normal(size=(count, 50)).astype(f32), rng.uniform(0.5, 2, count).astype(f32)
    owner, start = rng.integers(4, size=(2, 50), dtype=np.uint32), np.uint32([0, 5, 5, 6, 20])
    samples = Samples(
        start, np.arange(20), rng.uniform(0.1, 1, 20).astype(f32), rng.normal(size=(20, count)).astype(f32)
    )
    found = resemblance(points, scales, owner, samples)
    for (slot, region), label in np.ndenumerate(owner):
        own = slice(start[label], start[label + 1])
        squares, weight = ((samples.points[own] - points[:, region]) * scales) ** 2, samples.weight[own]
        s, t = 1 / (1 + squares[:, :3].sum(axis=1)), 1 / (1 + squares[:, 3:].sum(axis=1))
        expected = np.zeros(5)
        if label != 1:
            means = (np.average(x, weights=w) for x, w in ((t**3, weight), (t, weight), (t**2, weight * s**2)))
            expected = next(means), next(means), t.max(), next(means), s.max()
        assert_allclose(found[:, slot, region], expected, rtol=1e-4)


def test_the_quick_logarithm():
    numbers = np.geomspace(1e-20, 1e9, 300).astype(f32)
    assert_allclose(list(map(naive.callable_form(logarithm), numbers)), np.log2(numbers) - 0.043, atol=0.044)


def test_the_unit_is_the_median_roughness_of_what_is_not_flat():
    typical = naive.callable_form(looks.typical)
    assert typical(f32([0, 5, 1e6, 3, 4, 2])) == 4
    assert typical(f32([0, 0, 0, 0, 0.02, 0.03, 0.04])) == pytest.approx(0.03)
    assert typical(f32([0, 0, 0, 0, 40, 50])) == typical(f32([0, 0])) < 1


def test_shades_part_colours_that_differ_and_give_a_rare_one_its_own(rng):
    kinds = rng.integers(3, size=400)
    kinds[100:108] = 3
    shade = np.zeros(400, np.uint32)
    sort_into_shades((np.eye(4)[kinds].T * 50 + rng.normal(size=(4, 400))).astype(f32, order="C"), shade)
    assert shade.max() < SHADES
    assert all(len(set(kinds[shade == own])) == 1 for own in set(shade))


def test_frame_areas_and_owner(rng, shape):
    ids, faces = naive.blobs(rng, shape, 6), f32([0.5, 1, 2])
    expected = sum(face * np.bincount(ids.take([0, -1], axis).ravel(), minlength=6) for axis, face in enumerate(faces))
    assert_allclose(frame_areas(ids, 6, faces), expected)
    assert frame_owner(np.int32([0, 1, 1, 2]), f32([3, 2, 2, 1]), 3) == (1, 0.5)


def test_shade_moves_a_point_less_than_a_change_of_hue():
    lit, shaded, other = (
        Tiles([[(200, 60, 60), (120, 36, 36), (60, 120, 60), (0, 0, 0), (255,) * 3]], 1)
        .layout.points[COLOUR + 1 :, :3]
        .T
    )
    assert 8 * np.linalg.norm(lit - shaded) < np.linalg.norm(lit - other)


def test_edge_clues_tell_a_step_from_a_change_of_texture():
    def chequer(image, scribbles):
        image[:, 2 * SIDE : 3 * SIDE] += np.indices((SIDE, SIDE)).sum(axis=0) % 2 * 20 - 10

    edges = Tiles([[0, 100, 100, 100, 100, 255]], 1, chequer).layout.edges
    step, texture, _, none, _ = edges.T
    assert step[rows.GAP] > texture[rows.GAP] + 2 and step[rows.TEXTURE_GAP] < 0.1
    assert texture[rows.TEXTURE_GAP] > 2 and texture[rows.STEP] > none[rows.STEP] + 0.5


def test_clues_hardly_change_when_a_far_value_squeezes_the_range(rng):
    colours, marked = rng.uniform(100, 101, (8, 8)), np.zeros((8, 8))
    marked[2, 1:4], marked[5, 2:6] = 1, 2
    noise, found = rng.normal(0, 0.1, (80, 80)), []
    for far in (120, 400):
        colours[7, 7], colours[7, 6] = far, 200 - far  # either side, since lightness is not linear near black
        found.append(Tiles(colours, marked, lambda image, scribbles: np.add(image, noise, out=image)))
    for row in range(rows.REGION):
        assert_allclose(*(tiles.clue(row)[:, :6] for tiles in found), atol=0.2)


def test_each_candidate_leads_where_it_is_the_more_alike_or_the_nearer():
    tiles = Tiles([[0, 250, 5, 255]], [[1, 0, 0, 2]])
    assert (tiles.clue(rows.LEAD + LIKENESS)[0, 0] > 0).tolist() == [True, False, True, False]
    assert (tiles.clue(rows.LEAD + NEARNESS)[0, 0] > 0).tolist() == [True, True, False, False]
    assert_array_equal(tiles.clue(rows.LEAD + NEARNESS)[0], -tiles.clue(rows.LEAD + NEARNESS)[1])
    assert (tiles.clue(rows.MARKED)[:, 0] > 0).tolist() == [[1, 0, 0, 0], [0, 0, 0, 1]]
    assert np.sign(tiles.clue(rows.LIGHTER)[:, 0, 1]).tolist() == [1, -1]
    assert tiles.clue(rows.FROM_CENTRE)[0, 0].argsort().tolist() == [0, 1, 2, 3]
    assert tiles.clue(rows.FROM_COLOUR)[0, 0].argsort().tolist() == [0, 2, 1, 3]


def test_the_label_around_the_other_has_the_frame_and_the_greater_extent():
    marked = np.zeros((9, 9))
    marked[1::6, 1::3], marked[4, 4] = 1, 2
    labels = Tiles(np.zeros((9, 9)), marked).clues.labels
    assert labels[rows.FRAME_SHARE, 0] > 5 * labels[rows.FRAME_SHARE, 1]
    assert (labels[[rows.EXTENT, rows.MASS], 0] > labels[[rows.EXTENT, rows.MASS], 1]).all()


def test_marks_on_a_wire_are_a_sample_of_the_wire():
    def wire(image, scribbles):
        image[5, 5:7] = 255

    tiles = Tiles([[0, 0, 0, 255]], [[1, 2, 0, 0]], wire)
    on_wire, on_ground = tiles.samples.points[:, COLOUR]
    assert on_wire > 90 > 1 > on_ground
    assert tiles.marked.oddness[0] > 4 > 1 > tiles.marked.oddness[1]


@pytest.mark.parametrize(("frame", "count"), [(1, 16), (0, 25)])
def test_an_unmarked_ground_is_sampled_on_the_frame_or_else_everywhere(frame, count):
    samples = Tiles(np.zeros((5, 5)), np.pad([[1]], 2), frame=frame, samples=9).samples
    assert np.diff(samples.start).tolist() == [1, count]


def test_samples_are_thinned_evenly():
    marked = np.ones((1, 40))
    marked[0, -1] = 2
    samples = Tiles(np.zeros((1, 40)), marked, most_samples=12).samples
    assert samples.region.tolist() == [*range(0, 39, 3), 39]


def test_a_box_hints_at_its_centre_and_the_ground_around_it_and_bars_the_rest():
    tiles = Tiles(np.zeros((15, 15)), 0, boxes={2: (50, 50, 100, 100)})
    (own, ground), inside = tiles.clue(rows.HINT), np.pad(np.ones((5, 5), bool), 5)
    assert_array_equal(tiles.clue(rows.BARRED), [~inside, np.zeros_like(inside)])
    assert_array_equal(own > 0, inside)
    assert own[7, 7] > own[7, 5] > own[5, 5] and ground[7, 4] > ground[7, 3] > ground[7, 0] == ground[7, 7] == 0
    assert_array_equal(tiles.clue(rows.BOX_SIDE)[0] > 0, inside)


def test_the_ranking_is_where_a_random_walker_ends(rng):
    tiles = Tiles(np.zeros((3, 4)), np.diag([1, 2, 3, 0])[:3], ranking_steps=100, least_belief=0)
    verdicts = rng.normal(0, 0.5, (2, 3, 12)).astype(f32)
    conductance = rng.uniform(0.1, 3, len(tiles.layout.area)).astype(f32)
    ranked = ranking.rank(tiles.graph, tiles.layout, tiles.clues, conductance, verdicts, tiles.weights)

    odds, leaks = verdicts
    posterior = np.exp(odds) / np.exp(odds).sum(axis=0)
    change = np.abs(np.diff(posterior[:, tiles.graph.ends], axis=1)).sum(axis=(0, 1))
    assert_allclose(ranked.affinity, conductance * np.exp(-change), rtol=0.02)
    moves = naive.matrix(tiles.graph.ends, ranked.affinity, 12).toarray()
    stops = np.exp((posterior * leaks).sum(axis=0))[:, None] * posterior.T
    chain = np.block([[moves + moves.T, stops], [np.zeros((3, 12)), np.eye(3)]])
    ends = np.linalg.matrix_power(chain / chain.sum(axis=1, keepdims=True), 1000)
    assert_allclose(ranked.belief, ends[:12, 12:].T, atol=0.005)


@pytest.mark.parametrize("cut", [0, 1, 1e4])
def test_the_tree_cut_is_the_likeliest_labelling(rng, cut):
    tiles = Tiles(rng.uniform(0, 255, (2, 4)), [[1, 0, 0, 0], [0, 0, 0, 2]], cut=cut)
    belief, tree = f32(2.0 ** -rng.permutation(16).reshape(2, 8)), tiles.layout.tree
    ranked = ranking.Ranked(belief, rng.uniform(1, 3, len(tiles.layout.area)).astype(f32))

    def likelihood(slots):
        severed = ranked.affinity[tree.edge[slots[tree.child] != slots[tree.parent]]]
        return np.log2(belief[slots, range(8)]).sum() - cut * (severed / (1 + severed)).sum()

    best = max(map(likelihood, np.array(list(itertools.product((0, 1), repeat=8)))))
    assert likelihood(cut_tree(tiles.layout, tiles.clues.owner, ranked, tiles.weights)) == pytest.approx(best)


def kept(picture, marks, background=None):
    """What is left of a labelling, given as rows of digits, with marks at some (row, column)."""
    given = np.array([list(map(int, row)) for row in picture.split()])
    marked = np.zeros_like(given)
    marked[*np.transpose(marks)] = given[*np.transpose(marks)]
    tiles = Tiles(given, marked, background=background)
    labels = np.argsort(tiles.prompts.values)[given.ravel() - 1].astype(np.int32)
    drop_look_alikes(tiles.graph, tiles.prompts, ranking.Ranked(None, tiles.layout.area), labels, tiles.weights)
    return " ".join("".join(map(str, row)) for row in tiles.prompts.values[labels].reshape(given.shape))


@pytest.mark.parametrize("background", [None, 1])
def test_a_hole_stays_open_and_a_look_alike_on_a_ground_is_left_out(background):
    found = kept("1111111 1222111 1212121 1222111 1111111", [(0, 0), (1, 1)], background)
    assert found == "1111111 1222111 1212111 1222111 1111111"


def test_two_grounds_may_each_lie_in_the_other():
    assert kept("111222 121212 111222", [(0, 0), (0, 5)]) == "111222 121212 111222"


def test_what_surrounds_a_body_does_not_go_to_the_organ_inside():
    assert kept("22222 21112 21212 21112 22222", [(1, 1), (2, 2)]) == "11111 11111 11211 11111 11111"


def test_a_separate_dab_gets_its_region_but_the_tip_of_a_stroke_does_not():
    tiles = Tiles(np.zeros((1, 9)), [[1, 0, 2, 2, 2, 0, 2, 0, 3]])
    labels = np.int32([0, 0, 1, 0, 0, 0, 0, 0, 0])
    heed_dabs(tiles.graph, tiles.prompts.marks, 3, labels)
    assert labels.tolist() == [0, 0, 1, 0, 0, 0, 1, 0, 0]


def test_with_many_labels_each_region_weighs_its_own_and_its_neighbours():
    marked = np.zeros((1, 60), np.uint8)
    marked[0, 1::3] = np.arange(1, 21)
    owner = Tiles(np.eye(1, 60), marked).clues.owner
    assert len(owner) == SLOTS
    for region in range(3, 57):
        assert {region // 3 - 1, region // 3, region // 3 + 1} <= set(owner[:, region].tolist())


def test_the_fitted_matrices_are_small_and_whole():
    assert len(files("fastseg.methods.fused").joinpath(matrices.FILE_NAME).read_bytes()) <= 300_000
    assert all(np.isfinite(matrix).all() and matrix.any() for matrix in matrices.fitted_matrices().values())


@pytest.mark.compiled
def test_other_weights_change_the_result_and_compile_nothing():
    image = np.random.default_rng(0).random((60, 80, 3))
    scribbles, boxes = np.diag(np.arange(60) % 3) @ np.eye(60, 80, dtype=int), {2: (5, 5, 50, 70)}
    others = Weights(**{name: round(value) + 1 for name, value in vars(Weights()).items() if name != "region_power"})
    halved = {name: matrix / 2 for name, matrix in matrices.fitted_matrices().items()}
    fastseg.warmup()
    for given, method in itertools.product(
        (None, boxes), (fastseg.Fused(weights=others), fastseg.Fused(matrices=halved))
    ):
        scores = fastseg.Segmenter(image).scores(scribbles, boxes=given)
        with event.install_recorder("numba:compile") as compiled:
            assert np.abs(fastseg.Segmenter(image, method=method).scores(scribbles, boxes=given) - scores).max() > 0.01
        assert not compiled.buffer
    with pytest.raises(ValueError, match="cut must be a finite number"):
        Weights(cut=np.nan)
    with pytest.raises(ValueError, match="matrices must have the names and shapes"):
        fastseg.Fused(matrices=halved | {"edge": halved["edge"][:3]})
