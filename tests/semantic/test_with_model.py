"""The semantic method with the real backbone, which the first run downloads. The tests of every method run it too."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import wait
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw
from skimage import data

import fastseg
from fastseg.cli import main
from fastseg.editing.project import Project
from fastseg.frontends.standalone.album import list_items
from fastseg.frontends.standalone.workspace import Workspace
from fastseg.methods.semantic import MODEL
from fastseg.startup import announce_compiling, warm_up_for

backbone = pytest.importorskip("fastseg.methods.semantic.backbone")
loading = pytest.importorskip("fastseg.methods.semantic.loading")

PHOTO = data.camera()
# The photographer, model-labelled, as (column, row).
OUTLINE = [
    *[(0, 225), (45, 170), (110, 130), (160, 115), (172, 80), (205, 63), (250, 75), (274, 110), (258, 135)],
    *[(250, 185), (235, 200), (290, 205), (302, 250), (270, 305), (200, 310), (180, 400), (150, 470), (135, 511)],
    (0, 511),
]
CLICK = np.zeros(PHOTO.shape, np.uint8)
CLICK[298:303, 98:103] = 2


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def command(*arguments, **environment):
    return python("import sys, fastseg.cli; sys.exit(fastseg.cli.main())", *arguments, **environment)


@pytest.fixture(scope="module")
def segmenter():
    return fastseg.Segmenter(PHOTO, method="semantic")


@pytest.fixture(scope="module")
def model_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    loading.load_backbone(MODEL, "cpu").save_pretrained(folder)
    return folder


@pytest.fixture
def runs(monkeypatch):
    """The threads that have run the backbone."""
    found, original = [], backbone.features_of

    def noted(*arguments):
        found.append(threading.current_thread())
        return original(*arguments)

    monkeypatch.setattr(backbone, "features_of", noted)
    return found


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, array in (("photos", PHOTO), ("marks", CLICK)):
        os.mkdir(folder)
        for stem in "abc":
            Image.fromarray(array).save(f"{folder}/{stem}.png")


def test_a_click_on_a_coat_takes_the_face_too(segmenter):
    sheet = Image.new("1", PHOTO.shape)
    ImageDraw.Draw(sheet).polygon(OUTLINE, 1)
    found, face = segmenter.segment(CLICK) == 2, np.s_[140:180, 205:240]
    assert iou(found, np.array(sheet)) > 0.85
    assert found[face].mean() > 0.9


def test_the_backbone_runs_once_whatever_is_asked(runs):
    segmenter = fastseg.Segmenter(PHOTO, method="semantic", mask=np.tri(512, k=300, dtype=bool))
    labels = segmenter.segment(CLICK)
    assert iou(segmenter.segment(prior=labels[::16, ::16]) == 2, labels == 2) > 0.9
    assert iou(segmenter.scores(boxes={2: (60, 0, 512, 305)})[1] > 0.5, labels == 2) > 0.8
    canvas = fastseg.Canvas(segmenter, CLICK, prior=labels[::16, ::16])
    canvas.stroke([(30, 100)], 3)
    canvas.resolve()
    assert (canvas.labels[30, 100], canvas.labels[300, 100], canvas.labels[0, 511]) == (3, 2, 0)
    assert len(runs) == 1


def test_many_labels_each_keep_their_coin():
    image, scribbles = data.coins(), np.zeros((303, 384), np.uint8)
    centres = [(54, 44), (56, 100), (51, 155), (51, 215), (52, 276), (44, 335), (124, 45), (125, 103), (127, 154)]
    for label, (row, column) in enumerate(centres, 2):
        scribbles[row - 2 : row + 3, column - 2 : column + 3] = label
    areas = np.bincount(fastseg.segment(image, scribbles, method="semantic", background=1).ravel())[2:]
    assert len(areas) == len(centres) and areas.min() > 900 and areas.max() < 3200


def test_a_pickle_works_without_pytorch(segmenter, tmp_path):
    (tmp_path / "prepared").write_bytes(pickle.dumps((segmenter, CLICK)))
    code = """if True:
        import pickle, sys
        sys.modules["torch"] = sys.modules["transformers"] = None
        import fastseg, numpy
        segmenter, click = pickle.load(open(sys.argv[1], "rb"))
        canvas = fastseg.Canvas(segmenter, prior=segmenter.segment(click))
        canvas.stroke([(100, 220)], 1)
        numpy.save(sys.argv[2], [segmenter.segment(click), canvas.labels])"""
    assert python(code, tmp_path / "prepared", tmp_path / "labels.npy").stderr == ""
    labels, mended = np.load(tmp_path / "labels.npy")
    assert_array_equal(labels, segmenter.segment(CLICK))
    assert (mended[100, 220], mended[300, 100]) == (1, 2)


def test_it_needs_no_kernel_but_the_defaults(segmenter):
    canvas, compiled = fastseg.Canvas(segmenter, CLICK), []
    warm_up_for(canvas)
    with announce_compiling(lambda: compiled.append(True)):
        canvas.stroke([(100, 220), (110, 230)], 1)
        canvas.stroke([(400, 400)], 2)
        canvas.box(3, (120, 240, 200, 340))
        canvas.resolve()
    assert not compiled


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (3000, 2), (2, 3000, 2), (2100, 2900, 3)], ids=str)
def test_any_shape_of_photo(shape):
    image, scribbles = np.zeros(shape, np.uint8), np.zeros(shape[:2], np.uint8)
    image[len(image) // 2 :], scribbles[0, 0], scribbles[-1, -1] = np.arange(9, 9 + (*shape, 1)[2]), 1, 2
    segmenter = fastseg.Segmenter(image, method="semantic")
    assert np.isfinite(segmenter.scene.survey).all() and segmenter.scene.survey[0].size < 3500
    assert set(np.unique(segmenter.segment(scribbles))) == set(np.unique(scribbles)) - {0}


def test_an_enlarged_or_stretched_photo_is_seen_as_the_same(segmenter):
    labels = segmenter.segment(CLICK)
    for down, across in ((5, 5), (1, 3)):
        image, click = (own.repeat(down, 0).repeat(across, 1) for own in (PHOTO, CLICK))
        large = fastseg.Segmenter(image, method="semantic", spacing=(1 / down, 1 / across))
        assert large.scene.survey.shape == segmenter.scene.survey.shape
        assert iou(large.segment(click)[::down, ::across] == 2, labels == 2) > 0.9


def test_a_folder_gives_the_same_as_the_hub_and_is_saved_without_its_device(model_folder, tmp_path):
    canvas = fastseg.Canvas(PHOTO, CLICK, method=fastseg.Semantic(model_folder, "cpu"))
    assert_array_equal(canvas.labels, fastseg.segment(PHOTO, CLICK, method=fastseg.Semantic(device="cpu")))
    canvas.save(tmp_path / "work.npz")
    loaded = fastseg.Canvas.load(tmp_path / "work.npz", PHOTO)
    assert loaded.scene.method == fastseg.Semantic(model_folder)
    assert_array_equal(loaded.labels, canvas.labels)


def test_a_wrong_model_or_device_is_named(model_folder, tmp_path):
    for name in ("empty", "other", "cut"):
        (tmp_path / name).mkdir()
    config = json.loads((model_folder / "config.json").read_text())
    (tmp_path / "other/config.json").write_text(json.dumps(config | {"hidden_size": 768}))
    shutil.copy(model_folder / "config.json", tmp_path / "cut")
    (tmp_path / "cut/model.safetensors").write_bytes((model_folder / "model.safetensors").read_bytes()[:99_999])
    for name, message in (
        ("empty", "cannot load the model in .*empty"),
        ("other", "not a copy of facebook/dinov2-small"),
        ("cut", "cannot load the model in .*cut"),
        ("absent", "there is no folder .*absent"),
    ):
        with pytest.raises(OSError, match=message):
            fastseg.Segmenter(PHOTO, method=fastseg.Semantic(tmp_path / name))
    for device in ("abacus", "cuda:99"):
        with pytest.raises(ValueError, match=f"cannot use device '{device}'"):
            fastseg.Segmenter(PHOTO, method=fastseg.Semantic(device=device))


class BrokenHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(403)

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass


def test_a_model_that_cannot_be_fetched_is_one_line_and_a_cached_one_needs_no_hub(files, segmenter):
    with HTTPServer(("127.0.0.1", 0), BrokenHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        line = "batch", "photos", "marks", "-o", "out", "--method", "semantic"
        failed = command(*line, HF_ENDPOINT=address, HF_HUB_CACHE="nothing")
        cached = command("segment", "photos/a.png", "marks/a.png", "-o", "a.png", *line[-2:], HF_ENDPOINT=address)
        hub.shutdown()
    [message] = failed.stderr.splitlines()
    assert failed.returncode == 1 and message.startswith(f"fastseg: error: cannot fetch the model '{MODEL}'")
    assert (cached.returncode, cached.stderr) == (0, "")
    assert_array_equal(Image.open("a.png"), segmenter.segment(CLICK))


def test_a_batch_works_after_this_process_has_run_the_model(files, segmenter, model_folder):
    options = "--method", "semantic", "--model", str(model_folder), "--device", "cpu", "--workers", "2"
    assert main(["batch", "photos", "marks", "-o", "out", *options]) == 0
    for stem in "abc":
        assert (np.array(Image.open(f"out/{stem}.png")) == segmenter.segment(CLICK)).mean() > 0.999


def test_the_editor_prepares_the_next_image_aside(files, tmp_path, runs):
    items, _ = list_items(tmp_path / "photos", None)
    workspace = Workspace(items, tmp_path, Project(255), method=fastseg.Semantic())
    for index in (0, 1, 2, 1):
        session = workspace.desk(index).session
        session.stroke([(300, 100)], 1, 2, 0, False)
        assert session.canvas.labels[160, 220] == 1
    workspace.flush()
    assert [thread is threading.current_thread() for thread in runs] == [True, False, False]


def test_work_that_was_prepared_aside_keeps_its_method_and_its_classes(files, tmp_path):
    items, _ = list_items(tmp_path / "photos", None)
    for item, label in zip(items, (1, 2), strict=False):
        canvas = fastseg.Canvas(PHOTO, CLICK // 2 * label, method="semantic", background=255, names={label: item.key})
        canvas.save(tmp_path / f"{item.key}.npz")
    workspace = Workspace(items, tmp_path, Project(255))
    first = workspace.desk(0).session
    wait(workspace._ahead.values())
    first.stroke([(30, 30)], 255, 2, 0, False)
    second = workspace.desk(1).session
    assert (second.canvas.scene.method, second.names[2]) == (fastseg.Semantic(), items[1].key)
    workspace.flush()
