"""Pictures made from a folder of photos and micrographs with their instances."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from fastseg.arrays import Array

from . import shapes
from .chance import Chance
from .tasks import FIRST_OBJECT, GROUND, Picture

_HELD_OUT = 12  # one picture in this many is kept for validation
_LEAST_AREA = 600  # pixels of an object that is worth cropping to
_CROPPED = 0.5
_MICROGRAPH = "nuclei_"


class Album:
    """A folder with `images` and `truth`, in which 0 is not scored, 1 is the ground and the rest are objects.

    In a `lifelike` album, no picture lies on its side or has its channels swapped.
    """

    def __init__(self, folder: Path, held_out: bool = False, lifelike: bool = False) -> None:
        self._is_lifelike = lifelike
        paths = sorted((folder / "images").iterdir())
        paths = [path for index, path in enumerate(paths) if (index % _HELD_OUT == 0) == held_out]
        self._truths = {path.stem: path for path in (folder / "truth").iterdir()}
        self._photos = [path for path in paths if not path.name.startswith(_MICROGRAPH)]
        self._micrographs = [path for path in paths if path.name.startswith(_MICROGRAPH)]

    @property
    def photo_count(self) -> int:
        return len(self._photos)

    def photo(self, chance: Chance) -> Picture:
        """A photo or a crop of it, around an object that fills anything from a speck to half of it."""
        return self._around(chance, *self._with_object(chance))

    def photo_in_turn(self, chance: Chance, turn: int) -> Picture:
        """Likewise, but of every photo in turn, however little its objects appeal."""
        image, truth = self._read(chance, [self._photos[turn % len(self._photos)]])
        odds = object_odds(truth)
        return self._around(chance, image, truth, int(chance.pixel(odds)[0])) if odds.any() else self.photo(chance)

    def _around(self, chance: Chance, image: Array, truth: Array, label: int) -> Picture:
        rows, columns = np.nonzero(truth == label)
        low, high = np.array([rows.min(), columns.min()]), np.array([rows.max(), columns.max()]) + 1
        sides = np.maximum(high - low, (high - low).max() * chance.uniform(0.6, 1))
        sides *= chance.scale(1.15, 3.5) if chance.happens(_CROPPED) else np.inf
        sides = np.minimum(np.maximum(sides, 110), truth.shape)
        corner = (low + high - sides) / 2 + (sides - (high - low)) * chance.uniform(-0.3, 0.3, 2)
        corner = corner.clip(0, truth.shape - sides)
        window = tuple(slice(round(start), round(start + side)) for start, side in zip(corner, sides, strict=True))
        zoom = min(chance.scale(300, 600) / sides.max(), 3)
        return _varied(chance, image[window], put_first(truth, label)[window], zoom, self._is_lifelike)

    def micrograph(self, chance: Chance) -> Picture:
        image, truth = self._read(chance, self._micrographs)
        window = tuple(slice(start := chance.integers(max(side - 320, 0) + 1), start + 320) for side in truth.shape)
        picture = _varied(chance, image[window], truth[window], chance.scale(0.8, 1.3), False)
        return picture if picture.truth.max() >= FIRST_OBJECT else self.micrograph(chance)

    def pasted(self, chance: Chance) -> Picture:
        """An object in front of a part of another photo, so that its outline is exact."""
        picture = self.photo(chance)
        mask = picture.truth == FIRST_OBJECT
        behind = self.swatch(chance, mask.shape, picture.image.ndim, 0.25)
        if chance.happens(0.4):
            behind = cv2.GaussianBlur(behind, (0, 0), chance.scale(1, 6))
        alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.6).reshape(mask.shape + (1,) * (behind.ndim - 2))
        image = (alpha * picture.image + (1 - alpha) * behind).astype(np.uint8)
        return Picture(image, np.where(mask, FIRST_OBJECT, GROUND).astype(np.uint16))

    def mosaic(self, chance: Chance) -> Picture:
        """A sheet shared out between small parts of photos, which stand for the textures of a real scene."""
        space = shapes.sheet(chance, 300, 620)
        parts = shapes.tiling(chance, space, chance.count(2, 6), chance.uniform(0.05, 0.3))
        for _ in range(chance.integers(3)):
            parts[shapes.figure(chance, space, space.point(chance), space.side * chance.scale(0.1, 0.4))] = (
                parts.max() + 1
            )
        axes = chance.pick({3: 5, 2: 1})
        image = self.swatch(chance, space.shape, axes, 0.08)
        for part in range(1, parts.max() + 1):
            cv2.copyTo(self.swatch(chance, space.shape, axes, 0.08), (parts == part).view(np.uint8), image)
        return Picture(cv2.GaussianBlur(image, (0, 0), 0.6), (parts + GROUND).astype(np.uint16), has_ground=False)

    def sprinkled(self, chance: Chance) -> Picture:
        """Specks on a photo, enlarged so that they are far smaller than its regions."""
        image = self._enlarged(chance)
        space = shapes.Space(image.shape[:2], (1.0, 1.0))
        balls = shapes.scatter(chance, space, np.full(chance.count(1, 20), chance.scale(1.5, 5)), 8)
        owner, _ = shapes.crowd(chance, space, balls, 1.3, 0.05)
        is_one_kind, colour = chance.happens(0.5), _unlike(chance, image[owner > 0])
        for index, window in enumerate(ndimage.find_objects(owner), 1):
            if window:
                image[window][owner[window] == index] = colour if is_one_kind else _unlike(chance, image[window])
        return Picture(image, (owner + GROUND).astype(np.uint16))

    def scratched(self, chance: Chance) -> tuple[Picture, Array]:
        """A thin line on a photo, and the points along it."""
        image = self._enlarged(chance)
        points = shapes.curve(chance, shapes.Space(image.shape[:2], (1.0, 1.0)))
        line = shapes.trace(image.shape[:2], points, chance.count(1, 3))
        image[line] = _unlike(chance, image[line])
        return Picture(image, (line + GROUND).astype(np.uint16)), points

    def _enlarged(self, chance: Chance) -> Array:
        image, _ = self._read(chance, self._photos)
        zoom = chance.scale(1.2, 4)
        return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)

    def swatch(self, chance: Chance, shape: tuple[int, ...], axes: int, least: float) -> Array:
        """A part of a photo, from a share `least` of its side up, enlarged and mirrored until it fills `shape`."""
        image, _ = self._read(chance, self._photos)
        sides = np.multiply(image.shape[:2], chance.scale(least, min(4 * least, 1))).astype(int) + 1
        top, left = chance.integers(np.maximum(image.shape[:2] - sides, 1))
        zoom = chance.scale(1, 2.5)
        part = cv2.resize(image[top : top + sides[0], left : left + sides[1]], None, fx=zoom, fy=zoom)
        part = cv2.copyMakeBorder(part, 0, shape[0], 0, shape[1], cv2.BORDER_REFLECT)[: shape[0], : shape[1]]
        return np.ascontiguousarray(part) if axes == 3 else cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)

    def _with_object(self, chance: Chance) -> tuple[Array, Array, int]:
        while True:
            image, truth = self._read(chance, self._photos)
            if (odds := _odds_by_area(truth)).any():
                label = int(chance.pixel(odds)[0])
                if chance.happens(_appeal(truth, label)):
                    return image, truth, label

    def _read(self, chance: Chance, paths: list[Path]) -> tuple[Array, Array]:
        path = paths[chance.integers(len(paths))]
        return np.array(Image.open(path).convert("RGB")), np.array(Image.open(self._truths[path.stem]), np.uint16)


def put_first(truth: Array, label: int) -> Array:
    """The truth with one object numbered first, which is the one that most users want."""
    return np.where(truth == label, FIRST_OBJECT, np.where(truth == FIRST_OBJECT, label, truth)).astype(truth.dtype)


def object_odds(truth: Array) -> Array:
    """How likely someone is to want each label, in proportion."""
    return np.array([odds and odds * _appeal(truth, label) for label, odds in enumerate(_odds_by_area(truth))])


def _odds_by_area(truth: Array) -> Array:
    areas = np.bincount(truth.ravel(), minlength=FIRST_OBJECT + 1)
    areas[:FIRST_OBJECT] = 0
    areas[areas < _LEAST_AREA] = 0
    return areas**0.7


def _unlike(chance: Chance, pixels: Array) -> Array:
    """A colour that stands out from some pixels."""
    options = chance.uniform(0, 255, (chance.count(3, 12), 3))
    return options[np.linalg.norm(options - pixels.reshape(-1, 3).mean(axis=0), axis=1).argmax()]


def _appeal(truth: Array, label: int) -> float:
    """How likely someone is to cut an object out: more so if it is in one piece, and not one of a heap."""
    mask = (truth == label).view(np.uint8)
    areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
    around = truth[cv2.dilate(mask, np.ones((9, 9), np.uint8)) > mask]
    return max((areas.max() / areas.sum()) ** 4 * (np.count_nonzero(around == GROUND) / (around.size + 1)) ** 3, 0.05)


def _varied(chance: Chance, image: Array, truth: Array, zoom: float, is_lifelike: bool) -> Picture:
    """Resized, and perhaps mirrored, turned, grey, or with other tones."""
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA)
    truth = cv2.resize(truth.astype(np.uint16), image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    tones = np.linspace(0, 1, 256)[:, None] ** (chance.scale(0.75, 1.33) * np.exp(chance.normal(0, 0.05, 3)))
    is_grey = (image[..., 0] == image[..., 1]).all() or chance.happens(0.1)
    image = cv2.LUT(image, (255 * tones[:, None]).round().astype(np.uint8))
    if is_grey:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    elif chance.happens(0.25) and not is_lifelike:
        image = image[..., chance.permutation(3)]
    if chance.happens(0.5):
        image, truth = image[:, ::-1], truth[:, ::-1]
    if chance.happens(0.2) and not is_lifelike:
        image, truth = np.rot90(image), np.rot90(truth)
    return Picture(np.ascontiguousarray(image), np.ascontiguousarray(truth))
