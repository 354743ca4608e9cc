"""How often things are done, in seconds."""

from __future__ import annotations

from dataclasses import dataclass

_IDLE_COST = 200
"""Work that only time asks for is done so seldom that it takes one part in this many of a core."""


@dataclass(frozen=True, slots=True)
class Pace:
    poll: float = 20.0
    """Between the reads of a target that cannot tell of changes, and between the rounds of probes."""
    longest_rest: float = 240.0
    """A watched environment is judged at least this often, since time alone can change a verdict."""
    silence: float = 55.0
    """Without a sign of life for this long, an environment is unknown."""
    first_report: float = 300.0
    """Until then it is unknown anyway, and a slow start is no news."""
    gather: float = 0.2
    """How long a change waits for those that come with it."""
    turn: float = 2.0
    """For how long a judgement keeps others waiting."""
    look: float = 1.0
    """Between looks at the files."""
    decisions: float = 3.0
    """Between looks at the ledger for new decisions."""
    unread_deviations: float = 600.0
    """For how long deviations count after the ledger was last read. A later decision may have ended them."""
    stalled: float = 120.0
    """If no look at the files has ended for this long, no report counts."""
    catch_up: float = 5.0
    """For how long a decision waits for the changes that came before it to be judged."""
    first_heartbeat: float = 5.0
    heartbeat: float = 120.0
    """The pause between heartbeats doubles from the first, up to this."""

    def rest_after(self, cpu_seconds: float) -> float:
        return min(max(self.poll, cpu_seconds * _IDLE_COST), self.longest_rest)

    def render_life(self, seconds: float) -> float:
        return max(self.poll, seconds * _IDLE_COST)

    def look_after(self, cpu_seconds: float) -> float:
        return min(max(self.look, cpu_seconds * _IDLE_COST), 30 * self.look)
