"""The images to measure on: public sets in a data folder, scikit-image's photos, and generated scenes."""

import csv
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import skimage.data
import tifffile
from PIL import Image, ImageDraw
from scipy import ndimage

from fastseg.arrays import Array

Box = tuple[int, int, int, int]

BACKGROUND, OBJECT = 1, 2


@dataclass(frozen=True)
class Case:
    """An image and its marks. 0 is unmarked in `scribbles`, and not scored in `truth`."""

    name: str
    image: Array
    scribbles: Array
    truth: Array | None = None
    box: Box | None = None
    spacing: tuple[float, ...] | None = None


def read(path: Path) -> Array:
    # Not fastseg's own readers: a fault in them must not move the peers' scores.
    return tifffile.imread(path) if path.suffix == ".tif" else np.array(Image.open(path))


def load(data: Path, name: str, strokes: str = "scribbles", limit: int | None = None) -> list[Case]:
    """The first `limit` cases of `data/name`, which holds `images`, `truth` and perhaps the folder `strokes`."""
    folder = Path(data) / name
    boxes = _read_boxes(folder / "boxes.csv") if name == "grabcut" else {}
    spacings = _read_spacings(folder / "spacing.csv") if name == "ct" else {}
    usual = (6.5, 1.0, 1.0) if name == "acdc" else None
    images, marks, truths = (
        {path.stem: path for path in folder.glob(f"{part}/*")} for part in ("images", strokes, "truth")
    )
    cases = []
    for stem in sorted(images)[:limit]:
        truth = read(truths[stem])
        scribbles = read(marks[stem]) if marks else np.zeros_like(truth)
        cases.append(Case(stem, read(images[stem]), scribbles, truth, boxes.get(stem), spacings.get(stem, usual)))
    return cases


def rough_mask(data: Path, name: str, case: Case) -> Array:
    """The simulated one of a case in `data/name`, as probabilities."""
    return read(data / name / "rough" / f"{case.name}.png") / np.float32(255)


def _read_spacings(path: Path) -> dict[str, tuple[float, ...]]:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    return {row["id"]: tuple(float(row[axis]) for axis in "zyx") for row in rows}


def _read_boxes(path: Path) -> dict[str, Box]:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    return {row["id"]: (int(row["y0"]), int(row["x0"]), int(row["y1"]), int(row["x1"])) for row in rows}


def draw(shape: tuple[int, ...], lines: dict[int, list[list[tuple[float, float]]]], width: int = 3) -> Array:
    """Scribbles from each label's polylines, whose (row, col) points are shares of the image's size."""
    sheet = Image.new("L", (shape[1], shape[0]))
    for label, polylines in lines.items():
        for points in polylines:
            ImageDraw.Draw(sheet).line([(c * shape[1], r * shape[0]) for r, c in points], label, width)
    return np.array(sheet)


def builtin() -> list[Case]:
    """Photos that ship with scikit-image, with model-drawn strokes and boxes, and no truth."""
    photos = {
        "astronaut": (
            [[(0.15, 0.43), (0.45, 0.44), (0.65, 0.2), (0.9, 0.3)], [(0.55, 0.55), (0.9, 0.45)]],
            [[(0.45, 0.05), (0.04, 0.08), (0.02, 0.9), (0.6, 0.92)]],
            (10, 15, 505, 370),
        ),
        "coffee": (
            [[(0.1, 0.45), (0.4, 0.5), (0.85, 0.5)], [(0.6, 0.2), (0.6, 0.75)]],
            [[(0.9, 0.05), (0.1, 0.05), (0.05, 0.2)], [(0.05, 0.8), (0.1, 0.95), (0.9, 0.92)]],
            (10, 70, 395, 490),
        ),
        "rocket": (
            [[(0.35, 0.503), (0.9, 0.503)]],
            [[(0.9, 0.4), (0.1, 0.4), (0.1, 0.6), (0.9, 0.6)], [(0.1, 0.05), (0.95, 0.1), (0.97, 0.9)]],
            (115, 295, 415, 350),
        ),
    }
    cases = []
    for name, (inside, outside, box) in photos.items():
        image = getattr(skimage.data, name)()
        cases.append(Case(name, image, draw(image.shape, {OBJECT: inside, BACKGROUND: outside}), box=box))
    return cases


def large_photo(data: Path | None) -> Case:
    """The largest photo in `data/large`, with a stroke above and one below, or else a 24 MP scene."""
    if data is None:
        return scene((4000, 6000))
    path = max((Path(data) / "large").iterdir(), key=lambda path: math.prod(Image.open(path).size))
    image = read(path)
    lines = {BACKGROUND: [[(0.2, 0.1), (0.15, 0.9)]], OBJECT: [[(0.8, 0.1), (0.5, 0.7), (0.8, 0.9)]]}
    return Case(path.stem, image, draw(image.shape, lines, width=15))


def scene(shape: tuple[int, ...], labels: int = 2) -> Case:
    """Wavy, shaded, noisy tiles with one thin stroke in each: an RGB image, or a grey volume, of uint8."""
    rng = np.random.default_rng(0)
    down = max(n for n in range(1, math.isqrt(labels) + 1) if labels % n == 0)
    across = labels // down
    *depth, y, x = np.meshgrid(*((np.arange(n, dtype=np.float32) + 0.5) / n for n in shape), indexing="ij", sparse=True)
    z = depth[0] if depth else 0
    row = np.clip(y * down + 0.15 * np.sin(9 * x * across + 5 * z), 0, down - 1).astype(np.uint16)
    col = np.clip(x * across + 0.15 * np.sin(9 * y * down + 5 * z), 0, across - 1).astype(np.uint16)
    truth = (row * across + col + 1).astype(np.min_scalar_type(labels))

    image = rng.integers(20, 180, (labels + 1, 1 if depth else 3), np.uint8).take(truth, axis=0)
    image += (15 + 15 * np.sin(40 * x) * np.sin(30 * y)).astype(np.uint8)[..., None]
    image += rng.integers(0, 24, image.shape, np.uint8)

    stroke = (abs(y * down % 1 - 0.5) <= max(0.005, 0.51 * down / shape[-2])) & (
        abs(x * across % 1 - 0.5) <= max(0.25, 0.51 * across / shape[-1])
    )
    if depth:
        stroke = stroke & (np.arange(shape[0]) % 16 == shape[0] // 2 % 16)[:, None, None]
    return Case("scene", image[..., 0] if depth else image, truth * stroke, truth)


def cells(count: int = 1000, side: int = 2048) -> Case:
    """Bright discs on a dark, noisy ground: a dot on each, and a grid of lines for the background."""
    rng = np.random.default_rng(0)
    across = math.isqrt(count - 1) + 1
    pitch = side // across
    y, x = np.ogrid[:pitch, :pitch]
    truth = np.full((side, side), BACKGROUND, np.uint16)
    scribbles = np.zeros_like(truth)
    scribbles[:: 4 * pitch] = scribbles[:, :: 4 * pitch] = BACKGROUND
    for index in range(count):
        top, left = (pitch * step for step in divmod(index, across))
        tile = np.s_[top : top + pitch, left : left + pitch]
        row, col = rng.uniform(0.42, 0.58, 2) * pitch
        distance = np.hypot(y - row, x - col)
        truth[tile][distance <= rng.uniform(0.2, 0.38) * pitch] = OBJECT + index
        scribbles[tile][distance <= 2] = OBJECT + index
    brightness = np.r_[0, 30, rng.uniform(90, 200, count)]
    image = np.clip(rng.normal(brightness[truth], 15), 0, 255).astype(np.uint8)
    return Case("cells", image, scribbles, truth)


def objects_only(case: Case) -> Case:
    """The case without its background strokes."""
    return replace(case, scribbles=case.scribbles * (case.scribbles != BACKGROUND))


def tight_box(truth: Array) -> Box:
    rows, columns = ndimage.find_objects(np.uint8(truth == OBJECT))[0]
    return rows.start, columns.start, rows.stop, columns.stop
