"""The backbone, from a folder or the Hugging Face hub. A process loads it once."""

import os
import threading
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoConfig, AutoModel
from transformers.utils.logging import set_tqdm_hook

from . import MODEL

_FITTED_TO = {"model_type": "dinov2", "hidden_size": 384, "num_hidden_layers": 12, "patch_size": 14}

_loading = threading.Lock()


def load_backbone(model: str, device: str | None) -> Any:
    with _loading:
        return _on_device(model, _usable(device))


def _usable(device: str | None) -> torch.device:
    if device is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"PyTorch cannot use device {device!r}: {_first_line(error)}") from error


@lru_cache(maxsize=2)
def _on_device(model: str, device: torch.device) -> Any:
    # Only a download is worth a progress bar, and that one is the hub's own.
    earlier = set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        return _fetched(model).to(device)
    finally:
        set_tqdm_hook(earlier)


def _fetched(model: str) -> Any:
    """The hub is asked only for what is not yet on this computer."""
    if os.path.isabs(model) and not os.path.isdir(model):
        raise OSError(f"there is no folder {model} to load the model from")
    try:
        try:
            return _read(model, local_files_only=True)
        except OSError:
            return _read(model, local_files_only=False)
    except Exception as error:  # the hub's client, the decoders and PyTorch each have their own kinds
        if os.path.isdir(model):
            raise OSError(f"cannot load the model in {model}: {_first_line(error)}") from error
        raise OSError(
            f"cannot fetch the model {model!r} from the Hugging Face hub, and it is no folder: {_first_line(error)}"
        ) from error


def _read(model: str, local_files_only: bool) -> Any:
    config = AutoConfig.from_pretrained(model, local_files_only=local_files_only, trust_remote_code=False)
    if any(getattr(config, name, None) != value for name, value in _FITTED_TO.items()):
        raise ValueError(f"it is not a copy of {MODEL}, the only backbone that the method was fitted to")
    backbone, report = AutoModel.from_pretrained(
        model,
        config=config,
        dtype=torch.float32,
        local_files_only=local_files_only,
        trust_remote_code=False,
        use_safetensors=True,
        output_loading_info=True,
    )
    if report["missing_keys"]:
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    return backbone


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
