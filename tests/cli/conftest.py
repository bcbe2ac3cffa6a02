from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from fastseg.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def fastseg_command(tmp_path, monkeypatch, capsys):
    """Runs a line of arguments in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def scene(tmp_path):
    """Saves photo.png, a disc, with marks.png (1 outside, 2 on it) and paint.png, and returns the labels."""
    truth = np.where(np.hypot(*np.ogrid[-30:30, -40:40]) < 18, 2, 1).astype(np.uint8)
    noise = np.random.default_rng(0).integers(0, 10, (60, 80, 3), np.uint8)
    marks = np.zeros_like(truth)
    marks[3:6, 5:75], marks[28:32, 32:48] = 1, 2
    Image.fromarray(np.uint8([(0, 0, 0), (30, 90, 40), (230, 200, 120)])[truth] + noise).save(tmp_path / "photo.png")
    Image.fromarray(marks).save(tmp_path / "marks.png")
    Image.fromarray(np.uint8([(255, 255, 255), (0, 0, 255), (255, 0, 0)])[marks]).save(tmp_path / "paint.png")
    return truth
