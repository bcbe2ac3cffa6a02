"""What the semantic method does before it needs PyTorch."""

import sys
from pathlib import Path

import numpy as np
import pytest

import fastseg
from fastseg.cli import main


@pytest.mark.parametrize("missing", ["torch", "transformers"])
def test_a_missing_extra_gives_the_commands(missing, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ImportError, match=r"pip install '\.\[semantic\]'.*CPU build.*/whl/cpu"):
        fastseg.Segmenter(np.eye(9), method="semantic")
    np.save(tmp_path / "image.npy", np.eye(9))
    for command in ("segment", "--box", "1,1,5,5"), ("edit", "--no-browser"):
        assert main([*command, str(tmp_path / "image.npy"), "-o", str(tmp_path / "out.png"), "--method=semantic"]) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert "[semantic]" in line
    assert [path.name for path in tmp_path.iterdir()] == ["image.npy"]


@pytest.mark.parametrize(
    ("shape", "axis", "message"),
    [((5, 9, 9), None, "volume of 5 slices"), ((9, 9, 4), -1, "has 4"), ((9, 9, 7), -1, "3 channels that vary.*has 7")],
)
def test_volumes_and_many_channels_are_refused(shape, axis, message):
    with pytest.raises(ValueError, match=message):
        fastseg.Segmenter(np.random.default_rng(0).random(shape), method="semantic", channel_axis=axis)


def test_a_folder_stays_the_same_one_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dino").mkdir()
    assert fastseg.Semantic("dino").model == fastseg.Semantic(Path("dino")).model == str(Path.cwd() / "dino")
    assert fastseg.Semantic("someone/dino").model == "someone/dino"
    with pytest.raises(TypeError, match="model must be a name"):
        fastseg.Semantic(3)


def test_other_methods_have_no_model(capsys):
    assert main(["edit", "--model", "dino"]) == 1
    assert "--method fused has no setting model" in capsys.readouterr().err
