"""Work that must never delay a click."""

import atexit
import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

_RUNNING = WeakKeyDictionary[threading.Thread, threading.Event]()


@atexit.register
def _stop_all() -> None:
    """Python may abort if it ends while a thread is in compiled code."""
    running = dict(_RUNNING)
    for stop in running.values():
        stop.set()
    for thread in running:
        thread.join(timeout=2)


class BackgroundJob:
    """Runs one job on a thread once the clicks have paused. Starting another stops the last."""

    def __init__(self, on_fault: Callable[[Exception], None], pause: float = 0.2) -> None:
        self._on_fault, self._pause = on_fault, pause
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, job: Callable[[threading.Event], None]) -> None:
        """The job is given the event that tells it to stop."""
        self.stop()
        stop = self._stop = threading.Event()

        def run() -> None:
            try:
                if not stop.wait(self._pause):
                    job(stop)
            except Exception as error:
                if not stop.is_set():
                    self._on_fault(error)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()
        _RUNNING[self._thread] = stop

    def stop(self) -> None:
        self._stop.set()

    def join(self) -> None:
        if self._thread:
            self._thread.join()
