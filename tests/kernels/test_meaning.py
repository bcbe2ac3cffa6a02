"""From a survey to the network's clues, against plain NumPy. None of it needs PyTorch."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

import fastseg
from fastseg.methods.fused import rows
from fastseg.methods.fused.clues import gather_clues
from fastseg.methods.fused.meaning import DIMENSIONS
from fastseg.methods.fused.resemblance import LIKENESS

SURVEY = np.random.default_rng(0).normal(size=(2 * DIMENSIONS + 1, 7, 9)).astype(np.float32)
IMAGE = np.random.default_rng(1).random((31, 44, 3))


@dataclass(frozen=True)
class Surveyed(fastseg.Semantic):
    def survey(self, levels, spacing):
        return SURVEY


@pytest.fixture(scope="module")
def segmenter():
    return fastseg.Segmenter(IMAGE, method=Surveyed(), regions=30)


def test_traits_are_the_survey_at_each_regions_centre(segmenter):
    regions = segmenter.regions
    centres = np.array(ndimage.center_of_mass(np.ones(regions.shape), regions, range(regions.max() + 1)))
    places = (centres + 0.5) / regions.shape * SURVEY.shape[1:] - 0.5
    expected = [ndimage.map_coordinates(plane, places.T, order=1, mode="nearest") for plane in SURVEY]
    assert segmenter.scene.grid.cell == (1, 1, 1)
    assert_allclose(segmenter.scene.graph.traits, expected, atol=1e-4)


def test_an_edge_knows_its_gap_in_each_space(segmenter):
    graph, layout = segmenter.scene.graph, segmenter.scene.prepared.layout
    squares = (graph.traits[:, graph.ends[0]] - graph.traits[:, graph.ends[1]]) ** 2
    gaps = [part.sum(axis=0) for part in np.split(squares, [DIMENSIONS, 2 * DIMENSIONS])]
    assert_allclose(4 ** (layout.edges[rows.EDGE_CLUES :] - 1), np.add(gaps, 0.02), rtol=1e-3)


def test_a_candidate_knows_its_nearest_sample_in_each_space(segmenter):
    scene, scribbles = segmenter.scene, np.zeros(IMAGE.shape[:2], np.uint8)
    scribbles[5, 5:30], scribbles[25, 10:40] = 1, 2
    prompts = segmenter.prompts(scribbles)
    clues = gather_clues(scene.grid, scene.graph, scene.prepared.layout, prompts, scene.method.tuning)
    found = clues.candidates[rows.CANDIDATE_CLUES :].reshape(rows.MEANING_CLUES, 2, -1)
    for space, points in enumerate(scene.graph.traits[:-1].reshape(2, DIMENSIONS, -1)):
        for label in range(2):
            samples = points[:, prompts.marks.region[prompts.marks.label == label]]
            nearest = ((points[:, :, None] - samples[:, None]) ** 2).sum(axis=0).min(axis=1)
            expected = 1 - 0.35 * np.log2(1 + nearest)
            assert_allclose(found[space * rows.IN_A_SPACE + LIKENESS, label], expected, atol=0.035)
    assert_allclose(found[rows.THINGNESS, 1], scene.graph.traits[-1])
