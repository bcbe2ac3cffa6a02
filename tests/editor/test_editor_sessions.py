import errno

import numpy as np
import pytest

import fastseg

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
