import uuid

import pytest
from selectolax.lexbor import LexborHTMLParser

from search.sessions import recording

RIVER = {
    "d1": "river bank river",
    "d2": "river bank bank bank",
    "d3": "bank loan",
    "d4": "loan loan rate",
    "d5": "river boat",
    "d6": "rate",
    "d7": "boat boat river",
}


@pytest.fixture
def river(load):
    return load(RIVER, "river")


@pytest.fixture
def read():
    """The text of each element of a response that matches a selector."""

    def read(response, selector):
        nodes = LexborHTMLParser(response.text).css(selector)
        return [" ".join(node.text(separator=" ").split()) for node in nodes]

    return read


@pytest.fixture
def judge():
    def judge(session, **marks):
        common = {"kind": "judge", "round": session.rounds.count()}
        recording.record(
            session,
            [
                common | {"key": uuid.uuid4().hex, "subject": id, "mark": m}
                for id, m in marks.items()
            ],
        )

    return judge
