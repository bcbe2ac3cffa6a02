import errno
import time

import numpy as np
import pytest
from views import View, name, stroke

import fastseg
from fastseg.editing.autosave import Autosave

IMAGE = np.random.default_rng(0).random((30, 40))
MARKS = np.zeros((30, 40), np.int32)
MARKS[10, 10:15], MARKS[25, 5:35] = 70_000, 4


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "séance 1.npz"
    fastseg.edit(IMAGE, MARKS).save(path)
    return path


@pytest.mark.parametrize("background", [4, 0, None])
def test_a_session_resumes_exactly(tmp_path, background):
    names = {70_000: '猫 "<b>"\n', 9: "unused"}
    editor = fastseg.edit(IMAGE, MARKS, boxes={70_000: (2, 3, 20, 30)}, names=names, background=background)
    editor.save(tmp_path / "session.npz")
    resumed = fastseg.edit(IMAGE, resume=tmp_path / "session.npz")
    assert (resumed.names, resumed.boxes) == (editor.names, {70_000: (2, 3, 20, 30)})
    np.testing.assert_array_equal(resumed.scribbles, MARKS, strict=True)
    np.testing.assert_array_equal(resumed.labels, editor.labels, strict=True)


def test_a_volumes_boxes_resume(tmp_path):
    volume, boxes = IMAGE.reshape(10, 12, 10), {2: (1, 2, 3, 7, 8, 9)}
    fastseg.edit(volume, boxes=boxes).save(tmp_path / "session.npz")
    assert fastseg.edit(volume, resume=tmp_path / "session.npz").boxes == boxes


def test_numpy_alone_reads_a_session(saved):
    with np.load(saved, allow_pickle=False) as archive:
        contents = dict(archive)
    assert contents["fastseg_session_version"] == 2
    assert np.array_equal(contents["scribbles"], MARKS)


def test_a_full_disk_leaves_the_old_session_whole(saved, monkeypatch):
    def fill_the_disk(member, *_, **__):
        member.write(b"NUMPY")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        fastseg.edit(IMAGE).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_session_is_never_written_over_a_picture(tmp_path):
    with pytest.raises(ValueError, match=r"\.npz"):
        fastseg.edit(IMAGE).save(tmp_path / "photo.png")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: np.savez(path, image=IMAGE), "not from Canvas.save"),
        (lambda path: np.savez(path, fastseg_session_version=3), "version 3"),
    ],
)
def test_an_unusable_session_is_named(saved, spoil, cause):
    spoil(saved)
    with pytest.raises(ValueError, match=f"séance 1.*{cause}"):
        fastseg.edit(IMAGE, resume=saved)


def test_another_images_session_is_refused(saved):
    with pytest.raises(ValueError, match=r"\(30, 40\)"):
        fastseg.edit(IMAGE.T, resume=saved)


def draw_on(editor):
    View(editor, ((0, 30, 1), (0, 40, 1))).send(stroke(2, (5, 30)), name(2, "cup"))
    return editor


@pytest.mark.parametrize("start", [None, MARKS])
def test_an_untouched_editor_shows_drawn_work_and_does_not_replace_it(tmp_path, capsys, start):
    path = tmp_path / "work.npz"
    (first := draw_on(fastseg.edit(IMAGE, start))).save(path)
    before = path.read_bytes()
    (restarted := fastseg.edit(IMAGE, start)).save(path)
    assert path.read_bytes() == before
    assert "work.npz" in capsys.readouterr().err
    assert np.array_equal(restarted.scribbles, first.scribbles) and restarted.names == first.names
    with pytest.raises(ValueError, match="is kept"):
        fastseg.edit(IMAGE.T).save(path)


def test_what_a_program_gave_an_editor_replaces_the_like(saved):
    fastseg.edit(IMAGE, MARKS[::-1]).save(saved)
    assert np.array_equal(fastseg.Canvas.load(saved, IMAGE).scribbles, MARKS[::-1])


def test_resuming_gives_the_editor_on_screen_only_while_that_matches_the_file(tmp_path):
    (editor := fastseg.edit(IMAGE)).save(path := tmp_path / "work.npz")
    assert fastseg.edit(IMAGE.copy(), resume=path) is editor
    draw_on(editor)
    assert not fastseg.edit(IMAGE, resume=path).scribbles.any()


def test_a_cell_that_autosaves_can_run_again(tmp_path):
    arguments = {"names": {2: "given"}, "autosave": tmp_path / "work.npz"}
    first = draw_on(fastseg.edit(IMAGE, **arguments))
    second = fastseg.edit(IMAGE, **arguments)
    assert second.scribbles[5, 30] == 2 and second.names[2] == "cup"
    assert first.comm is None


def test_autosave_keeps_up_with_a_drag_that_never_ends():
    saves = []
    autosave = Autosave(lambda: None, saves.append)
    deadline = time.monotonic() + 60
    while len(saves) < 2 and time.monotonic() < deadline:
        autosave.touch()
        time.sleep(0.01)
    assert len(saves) >= 2


def test_a_failed_autosave_is_reported_and_tried_again(tmp_path):
    reports, path = [], tmp_path / "later" / "work"
    autosave = Autosave(path.touch, reports.append)
    autosave.touch()
    with pytest.raises(FileNotFoundError):
        autosave.flush()
    path.parent.mkdir()
    autosave.flush()
    assert path.exists() and isinstance(reports[0], FileNotFoundError) and reports[-1] is None
