"""Waiting for a monitor, which works in threads."""

import time

from verifier.monitor.pace import Pace

QUICK = Pace(gather=0.02, look=0.05, decisions=0.05)


def eventually(answer, seconds=30):
    """The first answer that is true."""
    deadline = time.monotonic() + seconds
    while not (found := answer()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


def reaches(monitor, name, verdict, seconds=30):
    def judged():
        state = monitor.state(name)
        return state if state and state.serial and state.report.verdict.value == verdict else None

    try:
        return eventually(judged, seconds)
    except AssertionError:
        raise AssertionError(f"{name} did not become {verdict}: {monitor.state(name).row}") from None
