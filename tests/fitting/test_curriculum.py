"""The scenes and the simulated users."""

import numpy as np
import pytest
from albums import make_album
from numpy.testing import assert_array_equal

from fastseg.methods.fused.matrices import fitted_matrices
from training import classes, revisions, scenes, shapes, users
from training.chance import Chance
from training.curriculum import SUBJECTS
from training.photos import Album
from training.sources import Fresh


@pytest.fixture(scope="module")
def album_folder(tmp_path_factory):
    return make_album(tmp_path_factory.mktemp("album"))


@pytest.mark.parametrize("subject", SUBJECTS)
def test_tasks_repeat_and_prompt_every_scored_object(subject, album_folder):
    first, again = (SUBJECTS[subject][0](Chance(3), Album(album_folder)) for _ in range(2))
    for task, twin in zip(first, again, strict=True):
        assert_array_equal(task.picture.image, twin.picture.image)
        assert_array_equal(task.scribbles, twin.scribbles)
        assert set(np.unique(task.truth)) - {0, 1} <= {*np.unique(task.scribbles), *task.boxes}
        assert task.score(np.maximum(task.truth, 1)) == 1


def test_scenes_of_classes_mark_each_class_truly(album_folder):
    for make in classes.kinds(Album(album_folder)).values():
        task = classes.taught(Chance(1), make(Chance(2)))
        assert_array_equal(task.scribbles[task.scribbles > 0], task.truth[task.scribbles > 0])
        assert set(np.unique(task.scribbles)) - {0} == set(np.unique(task.truth)) - {0}


@pytest.mark.parametrize("space", [shapes.sheet, shapes.stack])
@pytest.mark.parametrize("style", ["click", "stroke", "strokes", "spine", "outline", "box"])
def test_users_mark_the_truth_unless_they_slip(space, style):
    for seed, ground in enumerate(("none", "strokes", "many", "ring", "frame")):
        chance = Chance(seed)
        picture = scenes.figures(chance, space(chance), True)
        task = users.ask(chance, picture, picture.truth, users.Habits(style, ground, is_careful=seed % 2))
        assert_array_equal(task.scribbles[task.scribbles > 0], picture.truth[task.scribbles > 0])
        assert (task.scribbles == 1).any() == (ground != "none")
        for label, box in task.boxes.items():
            inside = picture.truth[tuple(map(slice, box[: picture.truth.ndim], box[picture.truth.ndim :]))]
            assert (inside == label).sum() == (picture.truth == label).sum()


def test_a_slip_is_a_few_pixels_over_the_edge():
    strays = []
    for seed in range(9):
        chance = Chance(seed)
        picture = scenes.figures(chance, shapes.sheet(chance, 300, 400), True)
        task = users.ask(chance, picture, picture.truth, users.Habits("stroke", "none", slips=True))
        strays.append(((task.scribbles > 0) & (task.scribbles != picture.truth)).sum())
    assert 0 < min(strays) <= max(strays) < 150


def test_a_correction_lies_in_the_error():
    chance = Chance(0)
    picture = scenes.figures(chance, shapes.sheet(chance), True)
    task = users.ask(chance, picture, picture.truth, users.Habits("box", "none"))
    added = users.correct(chance, task, np.ones_like(picture.truth)).scribbles
    assert added.max() > 1
    assert_array_equal(added[added > 0], picture.truth[added > 0])


@pytest.mark.parametrize("teach", [revisions.prior_lessons, revisions.stroke_lessons])
def test_lessons_in_revising_hold_a_draft_that_is_mostly_right(teach, album_folder):
    lessons = [own for seed in range(12) for own in teach(Chance(seed), Fresh(Album(album_folder)), fitted_matrices())]
    right = [np.average(own.prompts.draft.label[own.region] == own.label, weights=own.pixels) for own in lessons]
    assert {own.prompts.draft.is_rough for own in lessons} == {teach is revisions.prior_lessons}
    assert 0.85 < np.mean(right) < 1
