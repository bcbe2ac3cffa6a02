"""The mix of pictures and users that the weights are fitted on."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from . import easy, phantoms, scenes, shapes, users
from .chance import Chance
from .photos import Album
from .shapes import Space
from .tasks import FIRST_OBJECT, Picture, Task

Subject = Callable[[Chance, Album], list[Task]]
"""Makes a picture, and a few users' tasks on it."""

_DOTS = {"click": 8, "stroke": 1, "box": 0.7}
_PENS = {"click": 0.7, "stroke": 3, "strokes": 1.5, "spine": 4, "outline": 1, "box": 0.8}
_ALONG_WALLS = {"spine": 2, "outline": 2, "strokes": 1}


def tasks_on(
    chance: Chance, picture: Picture, count: int, odds: Mapping[str, float] | None, choosy: float = 0
) -> list[Task]:
    """Tasks of `count` users, of whom a share `choosy` wants one object and not all."""
    tasks = []
    for _ in range(count):
        truth = picture.truth
        if picture.has_ground and chance.happens(choosy):
            truth = users.only(truth, np.array([truth[truth >= FIRST_OBJECT].min()]))
        tasks.append(users.ask(chance, picture, truth, users.some_habits(chance, picture, odds)))
    return tasks


def _on_photo(chance: Chance, picture: Picture) -> list[Task]:
    areas = np.bincount(picture.truth.ravel())
    large = np.flatnonzero(areas > 0.15 * areas[FIRST_OBJECT])
    return tasks_on(chance, replace(picture, truth=users.only(picture.truth, large)), 4, None, choosy=0.8)


def _on_pasted(chance: Chance, picture: Picture) -> list[Task]:
    return tasks_on(chance, picture, 2, None) + tasks_on(chance, picture, 1, {"box": 1})


def _on_micrograph(chance: Chance, picture: Picture) -> list[Task]:
    habits = (users.Habits(chance.pick(_DOTS), chance.pick({"strokes": 4, "none": 1})) for _ in range(2))
    return [users.ask(chance, picture, picture.truth, own) for own in habits]


def _on_mosaic(chance: Chance, picture: Picture) -> list[Task]:
    habits = (replace(users.some_habits(chance, picture, _PENS), dots=chance.happens(0.4)) for _ in range(3))
    return [users.ask(chance, picture, picture.truth, own) for own in habits]


USERS = {"photo": _on_photo, "pasted": _on_pasted, "micrograph": _on_micrograph, "mosaic": _on_mosaic}
"""For the subjects whose pictures come from an album: a few users' tasks on one."""


def _from_album(subject: str, picture: Callable[[Album, Chance], Picture], chance: Chance, album: Album) -> list[Task]:
    return USERS[subject](chance, picture(album, chance))


def _specks(chance: Chance, album: Album) -> list[Task]:
    picture = scenes.specks(chance, shapes.sheet(chance, 700, 1700), False)
    return tasks_on(chance, picture, 3, {"click": 1, "box": 2}, choosy=0.7)


def _sprinkled(chance: Chance, album: Album) -> list[Task]:
    picture = album.sprinkled(chance)
    alone, boxed, many = (
        tasks_on(chance, picture, 1, {style: 1}, choosy)[0]
        for style, choosy in (("click", 1), ("box", 0.7), ("click", 0))
    )
    return [alone, boxed, users.lump_together(chance, many)]


def _scratched(chance: Chance, album: Album) -> list[Task]:
    return [easy.along_a_part(chance, *album.scratched(chance))]


def _hard(
    scene: Callable[[Chance, Space, bool], Picture],
    space: Callable[[Chance], Space],
    odds: Mapping[str, float] | None,
    chance: Chance,
    album: Album,
) -> list[Task]:
    return tasks_on(chance, scene(chance, space(chance), False), 3, odds)


def _easy(kind: Callable[[Chance], Task], chance: Chance, album: Album) -> list[Task]:
    return [kind(chance)]


def _small(chance: Chance) -> Space:
    return shapes.sheet(chance, 90, 330)


_EASY_ODDS = {
    "plain": 7,
    "volume": 2,
    "extremes": 8,
    "slipped": 7,
    "dim or small": 4,
    "touching": 9,
    "thin line": 4,
    "sky": 9,
}

SUBJECTS: dict[str, tuple[Subject, float]] = {
    "photo": (partial(_from_album, "photo", Album.photo), 26),
    "pasted": (partial(_from_album, "pasted", Album.pasted), 10),
    "micrograph": (partial(_from_album, "micrograph", Album.micrograph), 4),
    "mosaic": (partial(_from_album, "mosaic", Album.mosaic), 3),
    "faint figures": (partial(_hard, scenes.figures, _small, None), 2),
    "faint volume": (partial(_hard, scenes.figures, shapes.stack, _PENS), 0.5),
    "faint cells": (partial(_hard, scenes.cells, _small, _DOTS), 1),
    "faint walls": (partial(_hard, scenes.walls, _small, _DOTS), 0.3),
    "faint patches": (partial(_hard, scenes.patches, _small, _PENS), 0.7),
    "specks": (_specks, 0.4),
    "sprinkled": (_sprinkled, 1.6),
    "scratched": (_scratched, 1),
    "speckle": (partial(_hard, phantoms.speckle, _small, _PENS), 2.5),
    "body slice": (partial(_hard, phantoms.body, _small, _PENS), 1),
    "body": (partial(_hard, phantoms.body, shapes.stack, _PENS), 2.2),
    "chambers": (partial(_hard, phantoms.chambers, shapes.stack, _ALONG_WALLS), 1),
    **{name: (partial(_easy, kind), _EASY_ODDS.get(name, 1)) for name, kind in easy.KINDS.items()},
}
"""Each subject, and its odds among the pictures."""


MUST_NOT_FAIL = {*easy.KINDS, "specks", "sprinkled", "scratched"}
