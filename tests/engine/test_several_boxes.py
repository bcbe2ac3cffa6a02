import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from scipy import ndimage

import fastseg

IMAGE, _, TRUTH = scenes.cells(across=6, radii=(12, 20))
BOXES = [(y.start - 3, x.start - 3, y.stop + 3, x.stop + 3) for y, x in ndimage.find_objects(TRUTH)[1:]]


@pytest.mark.parametrize("method", scenes.PHOTO_METHODS)
def test_a_label_is_found_in_each_of_its_boxes_and_nowhere_else(method):
    segmenter, boxes = (
        fastseg.Segmenter(IMAGE, method=method, regions=4000 if method == "lgc" else None),
        {5: BOXES[0:12:2], 9: BOXES[20:23]},
    )
    labels, scores = segmenter.segment(boxes=boxes), segmenter.scores(boxes=boxes)
    assert scenes.iou(labels == 5, np.isin(TRUTH, range(2, 14, 2))) > 0.85
    assert scenes.iou(labels == 9, np.isin(TRUTH, range(22, 25))) > 0.85
    outside = np.ones(TRUTH.shape, bool)
    for top, left, bottom, right in boxes[5]:
        outside[max(top, 0) : bottom, max(left, 0) : right] = False
    assert not scores[1][outside].any()
    assert_array_equal(segmenter.segment(boxes={label: own[::-1] for label, own in boxes.items()}), labels)


def test_boxes_read_back_as_they_were_given():
    canvas = fastseg.Canvas(IMAGE, boxes={2: [BOXES[7]], 3: np.array(BOXES[8:10]), 4: []})
    assert canvas.boxes == {2: BOXES[7], 3: BOXES[8:10]}
    canvas.box(3, BOXES[14])
    canvas.box(2, [])
    assert canvas.boxes == {3: BOXES[14]}
    assert scenes.iou(canvas.labels > 0, TRUTH == 16) > 0.85
    with pytest.raises(ValueError, match=r"boxes\[2\] has \[9.0, 9.0, 5.0, 20.0\], which holds no pixel"):
        canvas.box(2, [BOXES[0], (9, 9, 5, 20)])


def test_an_edit_solves_only_the_boxes_near_it(monkeypatch):
    canvas = fastseg.Canvas(IMAGE, boxes={2: BOXES[1:]}, background=1)
    canvas.stroke([(0, 0)], 1)
    labels, solved, solve = canvas.labels.copy(), [], fastseg.Fused.solve

    def counting(method, grid, graph, prepared, prompts):
        solved.append(0 if prompts.fences is None else len(prompts.fences.box))
        return solve(method, grid, graph, prepared, prompts)

    monkeypatch.setattr(fastseg.Fused, "solve", counting)
    canvas.box(2, BOXES)
    assert scenes.iou(canvas.labels != labels, TRUTH == 2) > 0.85
    canvas.stroke([np.argwhere(TRUTH == 2).mean(axis=0)], 1)
    assert 1 <= solved[0] <= 4 and solved[1:] == [0]
