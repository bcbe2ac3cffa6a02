import numpy as np
from PIL import Image

from training import scenes, shapes
from training.chance import Chance


def make_album(folder):
    """Generated stand-ins for the photos and micrographs."""
    for part in ("images", "truth"):
        (folder / part).mkdir()
    for index in range(14):
        chance, name = Chance(index), f"{'nuclei_' * (index > 10)}{index:02}.png"
        picture = (scenes.cells if index > 10 else scenes.figures)(chance, shapes.sheet(chance, 200, 260), True)
        grey = picture.image.reshape(*picture.truth.shape, -1).mean(axis=-1)
        Image.fromarray(np.uint8(255 * (grey - grey.min()) / np.ptp(grey))).save(folder / "images" / name)
        Image.fromarray(picture.truth.astype(np.uint8)).save(folder / "truth" / name)
    return folder
