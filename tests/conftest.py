"""The tests that need a browser or napari run only by name, as in `pytest tests/browser`."""

from pathlib import Path

BY_NAME = [Path(__file__).resolve().with_name(name) for name in ("browser", "napari_plugin")]

collect_ignore = ["conftest.py"]  # As a module with doctests, it would clash with its namesakes.


def pytest_ignore_collect(collection_path, config):
    if collection_path not in BY_NAME:
        return None
    named = (Path(config.invocation_params.dir, argument).resolve() for argument in config.args)
    return None if any(path.is_relative_to(collection_path) for path in named) else True
