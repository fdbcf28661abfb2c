"""Search sessions: the feedback loop as people go through it."""
