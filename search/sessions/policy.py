"""What a search session lets its searcher see and do. Studies and classes narrow it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

CONTROLS = {
    "retype": "Change the query",
    "unsure": "Mark a document as unsure",
    "scores": "See scores",
    "terms": "See the refined query",
    "edit": "Strike out and add terms",
    "movement": "See what is new or has risen",
    "explain": "See the arithmetic behind scores and movements",
    "system": "Choose the model and feedback method",
    "download": "Download judgments",
}


@dataclass(frozen=True)
class Policy:
    controls: Sequence[str] = tuple(CONTROLS)
    scale: Sequence[str] = ()  # a label for each grade from 0 up; by default, binary
    frame: str = "sessions/frame.html"  # the template that the search page extends
    language: str = ""  # by default, the browser's
    exit_url: str = ""  # where the searcher goes once the session is over

    @property
    def allows(self) -> dict[str, bool]:
        allowed = {control: control in self.controls for control in CONTROLS}
        return allowed | {"terms": allowed["terms"] or allowed["edit"]}

    @property
    def grades(self) -> range:
        return range(len(self.scale) or 2)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
