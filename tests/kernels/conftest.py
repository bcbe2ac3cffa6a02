import numpy as np
import pytest


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(params=[(1, 13, 17), (4, 6, 7), (1, 1, 23), (5, 9, 1)], ids=str)
def shape(request):
    return request.param
