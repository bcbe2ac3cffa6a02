"""What the default method must never get wrong."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scenes import disc, iou, paint
from scipy import ndimage
from skimage import data, draw, segmentation

import fastseg
from training import easy
from training.chance import Chance
from training.shapes import Space

SCENES = 60
MOST_FAILED = 0.08  # a true rate of 3% often shows as over 5% in so few scenes. The benchmarks measure it on more
SEED = 2**40  # far from any that a fit uses


@pytest.mark.parametrize("kind", easy.KINDS)
def test_generated_scenes(kind):
    tasks = (easy.KINDS[kind](Chance(SEED, index)) for index in range(SCENES))
    scores = np.array([task.score(task.solve()) for task in tasks])
    assert (scores < easy.PASS_MARK).mean() <= MOST_FAILED, scores.round(2)
    assert scores.mean() > 0.93


@pytest.mark.parametrize("seed", range(2))
def test_ten_pixels_in_24_megapixels(seed):
    task = easy.tiny_object(Chance(SEED, seed), Space((4000, 6000), (1, 1)))
    assert task.score(task.solve()) > easy.PASS_MARK


@pytest.mark.parametrize("count", [1, 8])
def test_specks_on_a_large_photo(count):
    image = np.array(Image.fromarray(data.chelsea()).resize((3600, 2400), Image.Resampling.BICUBIC))
    truth, scribbles = np.zeros((2, 2400, 3600), np.uint8)
    centres = np.random.default_rng(0).integers(200, (2200, 3400), (count, 2))
    for centre in centres:
        truth[draw.disk(centre, 5)] = scribbles[draw.disk(centre, 1.5)] = 1
    image[truth > 0] = 30, 90, 240
    segmenter = fastseg.Segmenter(image)
    assert iou(segmenter.segment(scribbles) > 0, truth > 0) > 0.9
    boxes = {label: (*(centre - 9), *(centre + 9)) for label, centre in enumerate(centres, 1)}
    assert iou(segmenter.segment(boxes=boxes) > 0, truth > 0) > 0.9


@pytest.mark.parametrize("far", [-3024, 30_000, -9999 * 300, 3e38])
@pytest.mark.parametrize("where", [np.s_[:3, :3], np.s_[:, :60], np.s_[-9:, 200:380]], ids=["speck", "padding", "bar"])
def test_a_faint_object_beside_far_values(far, where):
    truth, scribbles = disc((300, 400), (140, 230), 55), np.zeros((300, 400), np.uint8)
    scribbles[140, 210:250], scribbles[240, 120:350], scribbles[50:240, 340] = 2, 1, 1
    image = np.random.default_rng(0).normal(40 + 60 * truth, 12).astype(np.float32)
    image[where] = far
    assert iou(fastseg.segment(image, scribbles) == 2, truth) > 0.95


@pytest.mark.parametrize("slip", [1, 3, 8, 18])
@pytest.mark.parametrize("label", [1, 2])
def test_a_slip_adds_little_more_than_itself(slip, label):
    truth, scribbles = disc((400, 600), (200, 300), 90), np.zeros((400, 600), np.uint8)
    scribbles[30:33, 50:550], scribbles[198:202, 250:350] = 1, 2
    scribbles[(np.s_[30 : 110 + slip, 298:302], np.s_[198:202, 350 : 391 + slip])[label - 1]] = label
    labels = fastseg.segment(paint(truth, [(50, 120, 110), (200, 150, 70)]), scribbles)
    assert ((labels == 2) != truth).sum() < 60 + 16 * slip


def test_a_dot_on_a_dim_cell_takes_no_ground():
    image, scribbles = np.random.default_rng(0).normal(30, 3, (400, 400)), np.zeros((400, 400), np.uint8)
    for label, centre in enumerate(np.mgrid[50:400:60, 50:400:60].reshape(2, -1).T, 2):
        image[disc(image.shape, centre, 11 if label % 7 else 4)] += 140 if label % 7 else 9
        scribbles[disc(image.shape, centre, 1)] = label
    scribbles[20, 40:200] = 1
    assert np.bincount(fastseg.segment(image, scribbles, background=1).ravel())[2:].max() < 500


@pytest.mark.parametrize("seed", range(3))
def test_no_label_crosses_a_thin_wall(seed):
    rng = np.random.default_rng(seed)
    centres = np.mgrid[40:320:80, 40:320:80].reshape(2, -1).T + rng.integers(-22, 23, (16, 2))
    scribbles = np.zeros((320, 320), np.uint8)
    scribbles[*centres.T] = np.arange(1, 17)
    truth = segmentation.expand_labels(scribbles, 320)
    wall = segmentation.find_boundaries(truth)
    labels = fastseg.segment(rng.normal(wall, 0.03), ndimage.grey_dilation(scribbles, 3))
    assert min((labels == truth)[(truth == label) & ~wall].mean() for label in range(1, 17)) > 0.98


@pytest.mark.parametrize("shape", [(300, 400), (2400, 3200)], ids=str)
@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_line_is_followed_from_a_part(shape, width):
    rows, columns = draw.line(shape[0] // 3, 20, shape[0] // 2, shape[1] - 20)
    truth, scribbles = np.zeros((2, *shape), np.uint8)
    for offset in range(width):
        truth[rows + offset, columns] = 1
    scribbles[rows[40:100] + width // 2, columns[40:100]], scribbles[[15, -15]] = 2, 1
    assert iou(fastseg.segment(paint(truth, [220, 40]), scribbles) == 2, truth > 0) > 0.95


def test_a_canvas_repaints_a_line_far_from_the_edit():
    truth = np.zeros((900, 1200), np.uint8)
    truth[draw.line(300, 20, 500, 1180)] = 1
    canvas = fastseg.Canvas(paint(truth, [220, 40]), background=1, local=False)
    for points, label in (([(800, 100), (800, 900)], 1), ([(300, 20)], 2), ([(500, 1180)], 3), ([(300, 20)], 0)):
        before = canvas.labels.copy()
        changed = canvas.stroke(points, label, radius=1)
        before[changed] = canvas.labels[changed]
        assert_array_equal(before, fastseg.segment(paint(truth, [220, 40]), canvas.scribbles, background=1))
    assert iou(canvas.labels == 3, truth > 0) > 0.95


def test_the_corners_of_a_dark_ground_are_not_the_skys():
    rows, columns = np.ogrid[:300, :450]
    is_sky = rows < 170 + 8 * np.sin(columns / 40)
    ground = (0.25 - 0.2 * np.abs(columns / 225 - 1) ** 2) * np.ones((300, 1))
    image = np.where(is_sky[..., None], (0.5, 0.7, 0.95), ground[..., None] * (1, 0.9, 0.6))
    scribbles = np.zeros(is_sky.shape, np.uint8)
    scribbles[40, 30:420], scribbles[215, 180:270] = 2, 1
    labels = fastseg.segment(np.random.default_rng(0).normal(image, 0.01), scribbles)
    assert iou(labels == 2, is_sky) > 0.99
