import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

import fastseg
from fastseg import read_image, read_scribbles
from fastseg.cli import batch, executors, job


@pytest.fixture
def pairs(fastseg_command, scene):
    """Makes pairs of files with the given stems, and returns the labels that each should get."""

    def make(*stems):
        for folder, source in (("images", "photo.png"), ("scribbles", "paint.png")):
            os.makedirs(folder, exist_ok=True)
            for stem in stems:
                shutil.copy(source, f"{folder}/{stem}.png")
        return fastseg.segment(read_image("photo.png"), read_scribbles("marks.png"))

    return make


def assert_finished(stems, labels):
    assert sorted(path.stem for path in Path("out").glob("[!.]*.png")) == sorted(stems)
    for stem in stems:
        np.testing.assert_array_equal(read_scribbles(f"out/{stem}.png"), labels)


def test_files_pair_by_stem(fastseg_command, pairs):
    stems = ["a", "a.v2", "caf\xe9 noir"]
    labels = pairs(*stems)
    os.rename("images/a.png", "images/a.PNG")
    os.rename("scribbles/caf\xe9 noir.png", "scribbles/cafe\u0301 noir.png")
    for junk in ("images/._a.png", "images/Thumbs.db", "scribbles/notes.txt"):
        Path(junk).write_text("not an image")
    run = fastseg_command("batch images scribbles -o out --cutout --coco --overlay --background 1")
    assert run.status == 0 and "3/3" in run.err and "1 (blue), 2 (red)" in run.out
    assert_finished(stems, labels)
    assert [len(os.listdir(f"out/{name}")) for name in ("cutout", "coco", "overlay")] == [3, 3, 3]


def test_rough_masks_need_no_scribbles(fastseg_command, pairs, scene):
    pairs("a", "b", "c")
    os.remove("scribbles/b.png")
    os.mkdir("rough")
    for stem in "ab":
        np.save(f"rough/{stem}.npy", np.roll(scene == 2, 2, axis=0)[::2, ::2] * 0.9)
    for arguments, grounds in (("", (0, 0)), ("scribbles", (1, 0))):
        run = fastseg_command(f"batch images {arguments} --prior rough -o out")
        assert run.status == 1 and "c.png has no prior" in run.err
        for stem, ground in zip("ab", grounds, strict=True):
            assert (read_scribbles(f"out/{stem}.png") == np.where(scene == 2, 2, ground)).mean() > 0.99
    assert "or --prior" in fastseg_command("batch images -o out").err
    assert "one of the input folders" in fastseg_command("batch images --prior rough -o rough").err


def test_bad_files_are_named_and_the_rest_finished(fastseg_command, pairs):
    labels = pairs("broken", "good", "lonely", "orphan", "twin", "zebra")
    Path("images/broken.png").write_bytes(b"\x89PNG")
    os.remove("scribbles/lonely.png")
    os.remove("images/orphan.png")
    shutil.copy("photo.png", "images/twin.jpg")
    run = fastseg_command("batch images scribbles -o out --workers 2")
    assert run.status == 1 and "2 segmented, 0 skipped, 4 failed" in run.out
    assert all(name in run.err for name in ("broken.png", "lonely.png", "orphan.png", "twin.jpg"))
    assert_finished(["good", "zebra"], labels)


def test_only_resume_skips_finished_outputs(fastseg_command, pairs):
    labels = pairs("a", "b")
    os.mkdir("out")
    Path("out/a.png").write_text("earlier")
    assert "1 segmented, 1 skipped" in fastseg_command("batch images scribbles -o out --resume").out
    assert Path("out/a.png").read_text() == "earlier"
    assert "0 segmented, 2 skipped" in fastseg_command("batch images scribbles -o out --resume").out
    assert fastseg_command("batch images scribbles -o out").status == 0
    assert_finished(["a", "b"], labels)


def make_newer(path, than):
    later = Path(than).stat().st_mtime_ns + 1000
    os.utime(path, ns=(later, later))


@pytest.mark.parametrize("changed", ["images/a.png", "scribbles/a.png", "masks/a.png"])
def test_resume_redoes_what_is_older_than_an_input(fastseg_command, pairs, changed):
    pairs("a", "b")
    shutil.copytree("images", "masks")
    line = "batch images scribbles -o out --mask masks --resume"
    assert "2 segmented" in fastseg_command(line).out
    make_newer(changed, "out/a.png")
    assert "1 segmented, 1 skipped" in fastseg_command(line).out
    assert "0 segmented, 2 skipped" in fastseg_command(line).out


def test_resume_redoes_what_failed_over_an_older_output(fastseg_command, pairs):
    labels = pairs("a")
    assert fastseg_command("batch images scribbles -o out").status == 0
    assert "1 failed" in fastseg_command("batch images scribbles -o out --colors red=1").out
    assert_finished(["a"], labels)
    assert "1 segmented" in fastseg_command("batch images scribbles -o out --resume").out
    assert "1 skipped" in fastseg_command("batch images scribbles -o out --resume").out
    assert os.listdir("out") == ["a.png"]


def test_images_in_unknown_formats_are_reported(fastseg_command, pairs):
    labels = pairs("a", "b")
    os.rename("images/b.png", "images/b.jxl")
    for name in ("images/a.CR2", "images/b.jxl", "images/c.psd", "scribbles/a.xcf", "images/a.xmp"):
        Path(name).write_text("not known")
    run = fastseg_command("batch images scribbles -o out")
    assert "1 segmented, 0 skipped, 3 failed" in run.out
    assert all(name in run.err for name in ("a.CR2", "b.jxl", "c.psd"))
    assert_finished(["a"], labels)


def test_exact_colours_have_one_number_throughout(fastseg_command, pairs, scene):
    pairs("a", "b", "c")
    red, pink, maroon = (255, 0, 0), (192, 128, 128), (128, 0, 0)

    def paint(stem, ground, disc):
        Image.fromarray(np.uint8([(0, 0, 0), ground, disc])[read_scribbles("marks.png")]).save(f"scribbles/{stem}.png")

    def found():
        return [read_scribbles(f"out/{stem}.png")[[0, 30], [0, 40]].tolist() for stem in "abc"]

    paint("a", (0, 0, 255), pink)
    assert fastseg_command("batch images scribbles -o out").status == 0
    assert found() == [[1, 2]] * 3
    paint("b", pink, red)
    make_newer("scribbles/b.png", "out/b.png")
    assert fastseg_command("batch images scribbles -o out --resume").status == 0
    assert found() == [[1, 9], [9, 2], [1, 2]]
    assert "3 skipped" in fastseg_command("batch images scribbles -o out --resume").out
    paint("c", maroon, pink)
    assert fastseg_command("batch images scribbles -o out --resume").status == 0
    assert found() == [[1, 10], [10, 2], [9, 10]]
    assert json.loads(Path("out/fastseg-colors.json").read_text()) == {
        "#0000ff": 1,
        "#800000": 9,
        "#c08080": 10,
        "#ff0000": 2,
    }


def test_scans_keep_their_format_and_a_series_is_a_folder(fastseg_command, pairs, scene):
    pairs()
    grey = sitk.GetImageFromArray(read_image("photo.png")[None, ..., 0])
    os.mkdir("images/c")
    for path in ("a.nrrd", "b.mhd", "c/1.dcm"):
        sitk.WriteImage(grey, f"images/{path}")
        shutil.copy("marks.png", f"scribbles/{path[0]}.png")
    assert fastseg_command("batch images scribbles -o out").status == 0
    for name in ("a.nrrd", "b.mha", "c.nrrd"):
        assert np.mean(sitk.GetArrayFromImage(sitk.ReadImage(f"out/{name}")) == scene) > 0.98


def test_windows_gets_61_workers_at_most(monkeypatch):
    def refuse(workers, **options):
        raise RuntimeError(f"{workers} workers")

    monkeypatch.setattr(executors, "ProcessPoolExecutor", refuse)
    monkeypatch.setattr(executors, "sys", Namespace(platform="win32"))
    with pytest.raises(RuntimeError, match="61 workers"):
        next(executors.run_locally([None] * 100, Namespace(workers=64)))


def test_a_cluster_without_workers_gets_a_message(fastseg_command, pairs):
    distributed = pytest.importorskip("distributed")
    pairs("a")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as scheduler:
        run = fastseg_command(f"batch images scribbles -o out --wait 1 --scheduler {scheduler.scheduler_address}")
    assert run.status == 1 and run.err.count("has no workers") == 2


def test_masks_pair_by_stem_too(fastseg_command, pairs):
    labels = pairs("a")
    os.mkdir("masks")
    np.save("masks/a.npy", np.tri(*labels.shape, 50))
    assert fastseg_command("batch images scribbles -o out --mask masks --format npy").status == 0
    np.testing.assert_array_equal(np.load("out/a.npy") > 0, np.tri(*labels.shape, 50))


def die_at_03(own, options):
    return os._exit(9) if own.image.stem == "03" else job.run_job(own, options)


@pytest.mark.skipif(multiprocessing.get_all_start_methods()[0] != "fork", reason="workers must see the patch")
def test_an_image_that_kills_its_worker_fails_alone(fastseg_command, pairs, monkeypatch):
    stems = [f"{index:02}" for index in range(20)]
    labels = pairs(*stems)
    monkeypatch.setattr(batch, "run_job", die_at_03)
    run = fastseg_command("batch images scribbles -o out --workers 2")
    assert run.status == 1 and "03.png: its worker died" in run.err
    assert_finished(stems[:3] + stems[4:], labels)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler on the loopback address, a client of it, and two worker processes."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as scheduler,
        distributed.Client(scheduler, set_as_default=False) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        (tmp_path / "elsewhere").mkdir()
        workers = [subprocess.Popen(command, cwd=tmp_path / "elsewhere") for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_dask_cluster_finishes_though_a_worker_is_killed(pairs, cluster):
    client, workers = cluster
    stems = [f"{index:03}" for index in range(150)]
    labels = pairs(*stems, "broken")
    Path("images/broken.png").write_bytes(b"\x89PNG")
    command = [sys.executable, "-m", "fastseg", "batch", "images", "scribbles", "-o", "out"]
    command += ["--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        while process.poll() is None and not any(Path("out").glob("[!.]*.png")):
            time.sleep(0.005)
        workers[0].kill()
        finished_before = len(os.listdir("out"))
        errors = process.communicate(timeout=300)[1]
    assert finished_before < len(stems) and len(client.nthreads()) == 1
    assert process.returncode == 1 and errors.count("error:") == 1 and "broken.png" in errors
    assert_finished(stems, labels)
