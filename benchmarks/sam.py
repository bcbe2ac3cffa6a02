"""SAM 2.1 tiny (Ravi et al., 2024), through `transformers`, prompted as its authors advise."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch.nn.functional import interpolate
from transformers import Sam2Model

from fastseg.arrays import Array

from .datasets import BACKGROUND, OBJECT, Box
from .measure import timed

MODEL = "facebook/sam2.1-hiera-tiny"
SIDE = 1024
POINTS_ON_STROKES = 5  # for each of the two labels

_MEAN, _SPREAD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


@cache
def _model() -> Any:
    return Sam2Model.from_pretrained(MODEL).eval()


class Sam:
    """One photo, encoded, with as much of a `Canvas` as clicks need. Its times are the network's alone."""

    @torch.inference_mode()
    def __init__(self, image: Array) -> None:
        self._shape = image.shape[:2]
        self._scale = SIDE / np.array(self._shape)
        # Its own processor does the same, but needs torchvision.
        pixels = torch.from_numpy((np.atleast_3d(image) / np.float32(255) - _MEAN) / _SPREAD).permute(2, 0, 1)[None]
        pixels = interpolate(pixels, (SIDE, SIDE), mode="bilinear", antialias=True).contiguous()
        self._embeddings, self.encoding_time = timed(_model().get_image_embeddings, pixels)
        self.decoding_times: list[float] = []
        self.labels = np.full(self._shape, BACKGROUND)
        self._clicks: list[tuple[Any, int]] = []
        self._logits = None

    def stroke(self, points: list[Any], label: int, radius: float) -> None:
        """A click. It goes with the earlier ones and the last mask."""
        self._clicks.append((points[0], label))
        places = np.array([point for point, _ in self._clicks]) * self._scale
        self.labels, self._logits = self._decode(
            input_points=torch.tensor([[places[:, ::-1].tolist()]]),
            input_labels=torch.tensor([[[int(own == OBJECT) for _, own in self._clicks]]]),
            input_masks=self._logits,
            multimask_output=len(self._clicks) == 1,
        )

    def from_strokes(self, scribbles: Array) -> Array:
        """Points along them, as clicks of each label by turns. That serves it better than all of them at once."""
        self._clicks, self._logits = [], None
        for share in (np.arange(POINTS_ON_STROKES) + 0.5) / POINTS_ON_STROKES:
            for label in (OBJECT, BACKGROUND):
                marked = np.argwhere(scribbles == label)
                self.stroke([marked[int(share * len(marked))]], label, 0)
        return self.labels

    def from_box(self, box: Box) -> Array:
        corners = np.reshape(box, (2, 2)) * self._scale
        return self._decode(input_boxes=torch.tensor([[corners[:, ::-1].ravel().tolist()]]), multimask_output=False)[0]

    @torch.inference_mode()
    def _decode(self, **prompts: Any) -> tuple[Array, torch.Tensor]:
        """The labels of the mask that it rates best, and that mask's logits."""
        output, seconds = timed(_model(), image_embeddings=self._embeddings, **prompts)
        self.decoding_times.append(seconds)
        logits = output.pred_masks[:, :, output.iou_scores.argmax()]
        is_object = interpolate(logits, self._shape, mode="bilinear")[0, 0].numpy() > 0
        return np.where(is_object, OBJECT, BACKGROUND), logits
