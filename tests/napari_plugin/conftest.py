"""These tests need napari and a screen, so they run only by name: `xvfb-run -a pytest tests/napari_plugin`."""

from pathlib import Path

HERE = Path(__file__).resolve().parent


def pytest_ignore_collect(config):
    named = (Path(config.invocation_params.dir, argument).resolve() for argument in config.args)
    return None if any(path.is_relative_to(HERE) for path in named) else True
