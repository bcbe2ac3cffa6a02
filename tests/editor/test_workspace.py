"""The stand-alone editor's folder of work, with no server and no browser."""

import json
import shutil

import nibabel
import numpy as np
import pytest
from PIL import Image
from views import IMAGE, UNDO, View, delete, name, stroke

import fastseg
from fastseg.cli import main
from fastseg.editing.project import Project, read_project
from fastseg.frontends.standalone.album import list_items
from fastseg.frontends.standalone.workspace import Workspace

GROUND = 65535
RED, BLUE = IMAGE[..., 0] > 99, IMAGE[..., 2] > 99


@pytest.fixture
def photos(tmp_path):
    for folder in ("photos", "work", "rough"):
        (tmp_path / folder).mkdir()
    for stem in "abcde":
        Image.fromarray(IMAGE).save(tmp_path / "photos" / f"{stem}.png")
    return tmp_path / "photos"


@pytest.fixture
def start(photos):
    started, work = [], photos.with_name("work")

    def start(source=photos, priors=None):
        for earlier in started:
            earlier.flush()
        started.append(Workspace(list_items(source, priors)[0], work, read_project(work) or Project(GROUND)))
        return started[-1]

    yield start
    started[-1].flush()


def send(workspace, image, *edits):
    return View(workspace.answer, name=str(np.random.default_rng().random()), image=image).send(*edits)


def names_in(reply):
    return {brush["label"]: brush["name"] for brush in reply["state"]["brushes"] if not brush["is_background"]}


def exported(folder):
    coco = json.loads((folder / "annotations/instances_default.json").read_text())
    classes = {each["id"]: each["name"] for each in coco["categories"]}
    return {
        image["file_name"]: [
            classes[each["category_id"]] for each in coco["annotations"] if each["image_id"] == image["id"]
        ]
        for image in coco["images"]
    }


def test_work_outlives_turning_the_page_and_a_restart(start):
    workspace = start()
    for image in (0, 1, 2, 4, 3):
        send(workspace, image, stroke(1, (30, 15 + image)))
    send(workspace, 3, {"kind": "done", "done": True})
    workspace = start()
    images, progress, _ = workspace.greeting()
    assert images["images"]["current"] == 3
    assert progress["progress"] == ["begun", "begun", "begun", "done", "begun"]
    for image in range(5):
        assert np.flatnonzero(workspace.desk(image).session.canvas.scribbles[30]).mean() == 15 + image


def test_a_class_has_one_name_in_every_image_and_export(start, photos):
    workspace = start()
    send(workspace, 0, name(1, "cat"), stroke(1, (30, 20)))
    assert names_in(send(workspace, 1, stroke(1, (30, 60)))) == {1: "cat"}
    workspace = start()
    send(workspace, 1, name(1, "tiger"))
    assert "2 images, 2 instances" in send(workspace, 1, {"kind": "export", "format": "coco"})["notice"]
    assert main(["export", str(workspace.folder), "--images", str(photos), "-o", str(photos.with_name("out"))]) == 0
    for folder in (workspace.folder / "coco", photos.with_name("out")):
        assert exported(folder) == {"a.png": ["tiger"], "b.png": ["tiger"]}
    assert names_in(send(workspace, 0)) == {1: "tiger"}


def test_an_image_without_objects_is_exported_only_once_it_is_done(start):
    workspace = start()
    send(workspace, 0, stroke(1, (30, 20)), UNDO)
    send(workspace, 1)
    send(workspace, 2, {"kind": "done", "done": True}, {"kind": "export", "format": "coco"})
    assert exported(workspace.folder / "coco") == {"c.png": []}


def test_an_export_keeps_nothing_of_an_image_that_has_lost_its_objects(start):
    workspace, export = start(), {"kind": "export", "format": "yolo"}
    for image in (0, 1):
        send(workspace, image, stroke(1, (30, 20)), export)
    send(workspace, 0, delete(1), export)
    assert sorted(path.name for path in workspace.folder.glob("yolo/*/*")) == ["b.png", "b.txt"]


def test_a_class_is_deleted_only_with_its_last_image(start):
    workspace = start()
    for image in (0, 1):
        send(workspace, image, name(1, "dog"), name(2, "cat"), stroke(2, (30, 20)))
    reply = send(workspace, 0, delete(2))
    assert names_in(reply)[2] == "cat" and "stays in the list" in reply["notice"]
    assert not workspace.desk(0).session.canvas.labels.any()
    assert 2 not in names_in(send(workspace, 1, delete(2)))
    assert 2 not in names_in(send(start(), 0))


def test_rough_masks_of_each_kind_start_their_images(start, photos):
    rough = photos.with_name("rough")
    Image.fromarray(RED[::2, ::2]).save(rough / "a.png")
    fastseg.write_labels(rough / "b.png", RED + 2 * BLUE)
    fastseg.write_labels(rough / "c.png", 1 + 4 * BLUE)
    workspace = start(priors=rough)
    for image, expected in enumerate([[1, 0, 0], [1, 2, 0], [0, 5, 0], [0, 0, 0]]):
        assert workspace.desk(image).session.canvas.labels[[30, 30, 5], [20, 60, 5]].tolist() == expected
    send(workspace, 1, {"kind": "done", "done": True}, {"kind": "export", "format": "coco"})
    assert exported(workspace.folder / "coco") == {"b.png": ["1", "2"]}


def test_saved_labels_and_cut_outs_leave_the_background_out(start):
    workspace = start()
    assert "nothing to cut out" in send(workspace, 0, {"kind": "saveCutout"})["error"]
    send(workspace, 0, stroke(1, (30, 20)), stroke(GROUND, (5, 5), (5, 75), (35, 60)))
    send(workspace, 0, {"kind": "saveLabels"}, {"kind": "saveCutout"})
    assert np.array_equal(fastseg.read_scribbles(workspace.folder / "labels/a.png"), RED)
    assert np.array_equal(np.array(Image.open(workspace.folder / "cutouts/a.png"))[..., 3] > 127, RED)


def test_a_scans_labels_keep_its_geometry(start, tmp_path):
    affine = np.diag([-1.0, 1, 4, 1])
    nibabel.save(nibabel.Nifti1Image(IMAGE.swapaxes(0, 1), affine), tmp_path / "scan.nii.gz")
    workspace = start(tmp_path / "scan.nii.gz")
    view = View(workspace.answer, plane=2, image=0)
    assert not view.send(stroke(1, (30, 20), plane=2), {"kind": "saveLabels"}, {"kind": "saveCutout"})["error"]
    labels = nibabel.load(workspace.folder / "labels/scan.nii.gz")
    assert np.array_equal(labels.affine, affine) and labels.dataobj[20, 29, 0] == 1


def test_a_broken_or_replaced_image_is_named_and_its_work_kept(start, photos):
    send(start(), 0, stroke(1, (30, 20)))
    workspace = start()
    before = (workspace.folder / "a.npz").read_bytes()
    Image.fromarray(IMAGE[::-1, ::-1]).save(photos / "a.png")
    (photos / "b.png").write_bytes(b"nothing")
    assert "another image" in send(workspace, 0, stroke(1, (5, 5)))["error"]
    assert "b.png" in send(workspace, 1)["error"]
    assert "no image" in send(workspace, -1)["error"]
    assert not send(workspace, 2, stroke(1, (30, 20)))["error"]
    workspace.flush()
    assert (workspace.folder / "a.npz").read_bytes() == before


def test_work_that_cannot_be_saved_is_reported_and_waits(start):
    workspace, news = start(), []
    workspace.announce = news.append
    shutil.rmtree(workspace.folder)
    for image in range(5):
        send(workspace, image, stroke(1, (30, 20)))
    assert any(each.get("saved", {}).get("error") for each in news)
    workspace.folder.mkdir()
    workspace.flush()
    assert len(list(workspace.folder.glob("*.npz"))) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "No such file"),
        (["rough"], "holds no images"),
        (["photos", "-o", "photos"], "mix with the inputs"),
        (["photos", "-o", "photos/a.png/work"], "choose another folder"),
        (["photos", "--prior", "rough"], "pair with images by name"),
        (["photos", "--names", "70000=cat"], "70000"),
    ],
)
def test_a_bad_start_names_the_cause(photos, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(photos.parent)
    assert main(["edit", *arguments, "--no-browser"]) == 1
    assert cause in capsys.readouterr().err
