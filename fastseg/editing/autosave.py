"""Saving in the background, soon after each change."""

import threading
import time
from collections.abc import Callable

_QUIET = 0.15  # seconds without a change, after which a drag is taken to have ended
_LONGEST = 1.0  # that a change waits while a drag goes on


class Autosave:
    """Calls `save` on a thread of its own, which Python waits for at its exit. `report` hears how that went."""

    def __init__(self, save: Callable[[], object], report: Callable[[Exception | None], object]) -> None:
        self._save, self._report = save, report
        self._state = threading.Lock()
        self._saving = threading.Lock()
        self._oldest: float | None = None  # the time of the first change that no save has begun on
        self._newest = 0.0
        self._is_running = False
        self.error: Exception | None = None
        """Why the latest save failed. It is tried again at the next change or `flush`."""

    def touch(self) -> None:
        """Note a change."""
        with self._state:
            self._newest = time.monotonic()
            self._oldest = self._oldest or self._newest
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="fastseg-autosave", daemon=False).start()

    def flush(self) -> None:
        """Save now, if there is need, and raise whatever stands in the way."""
        self._attempt()
        if self.error:
            raise self.error

    def _run(self) -> None:
        while (wait := self._time_left()) is not None:
            if wait > 0:
                time.sleep(wait)
            else:
                self._attempt()

    def _time_left(self) -> float | None:
        with self._state:
            if self._oldest is None:
                self._is_running = False
                return None
            return min(self._newest + _QUIET, self._oldest + _LONGEST) - time.monotonic()

    def _attempt(self) -> None:
        with self._saving:
            with self._state:
                is_needed = self._oldest is not None or self.error is not None
                self._oldest = None
            if not is_needed:
                return
            try:
                self._save()
                self.error = None
            except Exception as error:
                self.error = error
            self._report(self.error)
