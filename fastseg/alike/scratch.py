"""Working memory that is kept between calls. Touching fresh pages would take longer than the work itself."""

import weakref
from collections import deque

import numpy as np

from ..arrays import Array
from ..compiling.lanes import LANES, new_rows

_ROOM = 2**23  # numbers, of which only those that get used take memory
_KEPT: deque[Array] = deque(maxlen=4)


def scratch(count: int) -> Array:
    """Flat float32 that starts a cache line. It is handed out again once it and all its views are gone."""
    if count > _ROOM:
        return new_rows(count // LANES).reshape(-1)
    try:
        room = _KEPT.pop()
    except IndexError:
        room = new_rows(_ROOM // LANES)
    lease = np.frombuffer(room.data, np.float32, count)  # whose views refer to it, and not to the room
    weakref.finalize(lease, _KEPT.append, room)
    return lease
