"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import numpy as np
import pytest

import fastseg
from fastseg.cli import main
from fastseg.methods import METHODS

ROOT = Path(__file__).parent.parent
EXAMPLES = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    text, namespace = page.read_text(encoding="utf-8"), {}
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if page.stem == "semantic":
        pytest.importorskip("fastseg.methods.semantic.loading")
    monkeypatch.chdir(tmp_path)
    for block in EXAMPLES.findall(text):
        exec(compile(block, str(page), "exec"), namespace)


@pytest.mark.parametrize("name", fastseg.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(fastseg, name).__doc__


def test_the_recipe_for_adding_a_method_names_it_everywhere(tmp_path, monkeypatch):
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Adding a method")[2]
    (tmp_path / "my_module.py").write_text(EXAMPLES.findall(text)[0])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(METHODS, *re.search(r'`"(\w+)": "(\S+)"`', text).groups())
    monkeypatch.chdir(tmp_path)
    image, scribbles = np.repeat([[0, 0, 9, 9]], 9, axis=0), np.repeat([[1, 0, 0, 2]], 9, axis=0)
    np.save("image.npy", image)
    np.save("marks.npy", scribbles)
    assert main(["segment", "image.npy", "marks.npy", "-o", "labels.npy", "--method", "geodesic"]) == 0
    canvas = fastseg.Canvas(image, scribbles, method="geodesic")
    scores = fastseg.Segmenter(image, method="geodesic").scores(scribbles)
    for labels in (np.load("labels.npy"), canvas.labels, scores.argmax(axis=0) + 1):
        assert labels.tolist() == [[1, 1, 2, 2]] * 9
