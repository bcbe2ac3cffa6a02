"""These tests need JupyterLab, Playwright and Chromium, so they run only by name: `pytest tests/browser`."""

from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent

collect_ignore = ["screenshot.py"]  # a script


def pytest_ignore_collect(config):
    named = (Path(config.invocation_params.dir, argument).resolve() for argument in config.args)
    return None if any(path.is_relative_to(HERE) for path in named) else True


@pytest.fixture(scope="session")
def browser():
    from .pages import running_chromium

    with running_chromium() as running:
        yield running


@pytest.fixture(scope="session")
def lab(browser):
    from .lab import running_lab

    with running_lab(browser) as running:
        yield running


@pytest.fixture(scope="session")
def shared_notebook(lab):
    with lab.notebook(has_touch=True) as opened:
        yield opened


@pytest.fixture
def notebook(shared_notebook):
    """One page and kernel for all tests, since starting them takes seconds. Each test runs the cell anew."""
    shared_notebook.errors.clear()
    yield shared_notebook
    assert not shared_notebook.errors
