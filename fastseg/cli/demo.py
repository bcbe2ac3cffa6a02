"""`fastseg demo`."""

import time
from argparse import Namespace

import numpy as np
from PIL import Image, ImageDraw
from skimage.data import coffee

import fastseg

from ..io import read_scribbles, write_cutout, write_labels, write_overlay
from ..io.output import replacing
from .job import announcing
from .messages import say

# Model-labelled polylines of (x, y) on Rachel Michetti's CC0 photo: the table, the cup, the spoon and the coffee.
_STROKES = {
    "blue": [
        [(40, 370), (30, 150), (60, 50), (130, 25)],
        [(460, 25), (560, 70), (565, 250), (490, 370)],
        [(215, 395), (335, 397)],
    ],
    "red": [
        [(200, 60), (250, 40), (320, 40), (375, 65)],
        [(208, 105), (235, 82), (290, 78), (345, 90), (366, 112)],
        [(130, 190), (110, 260), (170, 340), (280, 370), (390, 345), (450, 260), (440, 170)],
        [(183, 135), (212, 178), (250, 196), (290, 201), (345, 190), (384, 158), (398, 115)],
        [(195, 195), (215, 218), (270, 240), (350, 225), (380, 195)],
    ],
    "green": [[(345, 300), (375, 265)], [(412, 80), (410, 100)]],
    "yellow": [[(240, 145), (285, 130), (335, 145)]],
}


def run(options: Namespace) -> int:
    folder = options.output
    folder.mkdir(parents=True, exist_ok=True)
    image = coffee()
    photo = Image.fromarray(image)
    painted = photo.copy()
    for color, lines in _STROKES.items():
        for points in lines:
            ImageDraw.Draw(painted).line(points, color, width=5, joint="curve")
    for name, picture in (("photo.png", photo), ("strokes.png", painted)):
        with replacing(folder / name) as draft:
            picture.save(draft)

    scribbles = read_scribbles(folder / "strokes.png", image)
    with announcing():
        fastseg.cutout(image, fastseg.segment(image, scribbles) > 1)
    start = time.perf_counter()
    labels = fastseg.segment(image, scribbles)
    milliseconds = 1000 * (time.perf_counter() - start)

    write_labels(folder / "labels.png", labels)
    write_cutout(folder / "cutout.png", image, labels, background=1)
    write_overlay(folder / "overlay.png", image, labels, scribbles=scribbles)
    height, width = labels.shape
    say(f"segmented a {width}×{height} photo into {len(np.unique(labels))} labels in {milliseconds:.1f} ms")
    say(f"look at {folder / 'overlay.png'} and {folder / 'cutout.png'}")
    say("to try your own strokes, paint on strokes.png, and in that folder run:")
    say("  fastseg segment photo.png strokes.png -o labels.png --overlay overlay.png")
    return 0
