"""Reading a crowd platform's table of submissions, such as Prolific's."""

from pathlib import Path
from typing import NamedTuple

from search.formats import Options, Report, clean, names, recognise
from search.formats.archives import read_one
from search.formats.source import Source

PARTICIPANT = ("participantid", "prolificpid", "prolificid", "workerid")
SUBMISSION = ("submissionid", "sessionid", "assignmentid")
STATUS = ("status", "assignmentstatus")
VOCABULARY = frozenset(PARTICIPANT + SUBMISSION + STATUS)


class Submission(NamedTuple):
    participant: str
    id: str
    is_returned: bool


def read_submissions(path: Path) -> list[Submission]:
    return read_one(path, _read, Options(), Report())


def _read(source: Source) -> list[Submission]:
    source.found.format = recognise.recognise(source, VOCABULARY)
    is_table = source.found.format in recognise.WITH_COLUMNS
    rows = [row for _, row in recognise.column_records(source, VOCABULARY)] if is_table else []
    columns = [
        names.find(rows[0] if rows else (), each) for each in (PARTICIPANT, SUBMISSION, STATUS)
    ]
    if not (columns[0] and columns[2]):
        raise source.error("it needs rows under the columns “Participant id” and “Status”")
    cells = ([clean(str(row.get(column, ""))) for column in columns] for row in rows)
    return [
        Submission(who, id, names.plain(state) == "returned") for who, id, state in cells if who
    ]
