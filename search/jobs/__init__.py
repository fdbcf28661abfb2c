"""Background work that survives crashes, lost messages and double deliveries.

Declare a job with `@jobs.kind(...)` in a module that the app's tasks.py imports, and start it
with `.enqueue(...)`. It may be run again after a crash, so it must be safe to repeat.
"""

from search.jobs.inline import here, wait_for
from search.jobs.kinds import INDEX, QUEUES, WORK, cancel, kind
from search.jobs.running import Run, Superseded, execute, hand_back
from search.jobs.sweeping import alive, sweep

__all__ = [
    "INDEX",
    "QUEUES",
    "WORK",
    "Run",
    "Superseded",
    "alive",
    "cancel",
    "execute",
    "hand_back",
    "here",
    "kind",
    "sweep",
    "wait_for",
]
