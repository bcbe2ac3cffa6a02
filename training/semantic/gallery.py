"""Pictures that the backbone has seen. That is slow, so they are kept in a folder and shown again and again."""

import pickle
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from fastseg.arrays import Array
from fastseg.methods.semantic import MODEL
from fastseg.methods.semantic.backbone import features_of
from fastseg.methods.semantic.loading import load_backbone
from fastseg.segmenter import plan_for

from ..chance import Chance
from ..curriculum import SUBJECTS, USERS, tasks_on
from ..fit import PROCESSES, keep_to_one_core
from ..photos import Album, object_odds, put_first
from ..sources import Drawn
from ..tasks import Picture, Task

_VOLUMES = {"faint volume", "body", "chambers", "volume"}
_ODDS = {name: odds for name, (_, odds) in SUBJECTS.items() if name not in _VOLUMES} | {
    "photo": 190,
    "pasted": 20,
    "micrograph": 14,
    "mosaic": 6,
    "speckle": 10,
    "body slice": 4,
}
_ANOTHER_OBJECT = 0.4  # the share of users who want another one than the photo was cropped to


class Exhibit(NamedTuple):
    subject: str
    picture: Picture
    tasks: list[Task]  # those that came with it


def hang(rank: int, album: Album, folder: Path, count: int, seed: int) -> None:
    """One process's share of `count` pictures, with their features."""
    keep_to_one_core()
    subjects = [Chance(seed, index).pick(_ODDS) for index in range(count)]
    for index in tqdm(range(rank, count, PROCESSES), disable=rank > 0, mininterval=10):
        subject, chance = subjects[index], Chance(seed, index, 1)
        if subject == "photo":
            exhibit = Exhibit(subject, album.photo_in_turn(chance, subjects[:index].count(subject)), [])
        else:
            tasks = SUBJECTS[subject][0](chance, album)
            exhibit = Exhibit(subject, tasks[0].picture, tasks)
        plan = plan_for(exhibit.picture.image, exhibit.picture.truth, {})
        slices, _, _, channels = plan.levels.shape
        if slices == 1 and channels in (1, 3):
            features = features_of(load_backbone(MODEL, None), plan.levels, plan.spacing)
            np.save(folder / f"{index}.npy", features.half().cpu().numpy())
            (folder / f"{index}.pkl").write_bytes(pickle.dumps(tuple(exhibit)))


class Gallery:
    """What `hang` left in a folder. Once each picture has a survey, it is a source of lessons."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.subjects = {
            index: self.exhibit(index).subject for index in sorted(int(p.stem) for p in folder.glob("*.pkl"))
        }

    def exhibit(self, index: int) -> Exhibit:
        return Exhibit(*pickle.loads((self._folder / f"{index}.pkl").read_bytes()))

    def features(self, index: int) -> Array:
        return np.load(self._folder / f"{index}.npy", mmap_mode="c")

    def survey_path(self, index: int) -> Path:
        return self._folder / f"{index}.survey.npy"

    def halves(self, photo_count: int) -> list[list[int]]:
        """Of the pictures. All that `photo_in_turn` made of one photo lie in the same half."""
        turns: Counter[str] = Counter()
        halves: list[list[int]] = [[], []]
        for index, subject in self.subjects.items():
            halves[turns[subject] % photo_count % 2].append(index)
            turns[subject] += 1
        return halves

    def draw(self, chance: Chance, favour: Mapping[str, float]) -> Drawn:
        counts = Counter(self.subjects.values())
        subject = chance.pick({name: count * favour.get(name, 1) for name, count in counts.items()})
        index = int(chance.choice([index for index, own in self.subjects.items() if own == subject]))
        return Drawn(subject, _new_tasks(chance, self.exhibit(index)), np.load(self.survey_path(index)))


def _new_tasks(chance: Chance, exhibit: Exhibit) -> list[Task]:
    subject, picture, tasks = exhibit
    if subject != "photo":
        return USERS[subject](chance, picture) if subject in USERS else tasks
    if chance.happens(_ANOTHER_OBJECT) and (odds := object_odds(picture.truth)).any():
        picture = replace(picture, truth=put_first(picture.truth, int(chance.pixel(odds)[0])))
    return USERS[subject](chance, picture) + tasks_on(chance, picture, 1, {"click": 1}, choosy=1)
