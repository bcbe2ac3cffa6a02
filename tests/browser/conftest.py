import pytest

collect_ignore = ["screenshot.py"]  # a script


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
