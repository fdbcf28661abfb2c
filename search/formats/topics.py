"""Topics, from any format."""

import re
from collections.abc import Iterator
from typing import Any

from search.formats import limits, names, smart, trec
from search.formats.columns import chosen, sampled
from search.formats.ids import checked_id
from search.formats.jsonl import as_text
from search.formats.recognise import (
    WITH_COLUMNS,
    announce,
    column_records,
    recognise,
    report_encoding,
)
from search.formats.report import listed, quoted
from search.formats.shapes import Record, Topic
from search.formats.source import Origin, Source
from search.formats.tables import is_positional
from search.formats.text import one_line

_NUMBERED = re.compile(r"\s*([A-Za-z_-]{0,20}\d(?:[\w#-]|\.\d)*+)(?:[.)]?\s+|\s*:|[,;](?!\d))(.*)")


def read(source: Source) -> list[Topic]:
    source.byte_limit = limits.LIST_BYTES
    format = recognise(source, names.OF_TOPICS)
    if format == "trec" and not trec.TOPIC_START.search(source.head):
        raise source.error("holds TREC documents, not topics")
    announce(source, "topics", "trec" if format == "topics" else format)
    if format in WITH_COLUMNS:
        records = _table(source)
    elif format in ("topics", "trec"):
        records = trec.topics(source)
    elif format == "smart":
        records = ((line, _smart_topic(fields)) for line, fields in smart.records(source))
    elif format in ("text", "markdown"):
        records = _lines(source, source.lines())
    else:
        raise source.error("not topics in TREC, XML, SMART, CSV, TSV, XLSX, JSON or text form")
    topics = from_records(source, records)
    report_encoding(source)
    return topics


def _smart_topic(fields: dict[str, str]) -> dict[str, str]:
    title, text = fields.get("title", ""), fields.get("abstract", "")
    description = text if title else ""
    return {
        "id": fields["id"],
        "query": f"{title} {text}",
        "title": title,
        "description": description,
    }


def _table(source: Source) -> Iterator[Record]:
    """A table of one column with no name is only lines."""
    _, records = sampled(source, column_records(source, names.OF_TOPICS))
    if source.found.columns != ["1"]:
        return records
    return _lines(source, ((number, as_text(fields.get("1"))) for number, fields in records))


def _lines(source: Source, numbered: Iterator[tuple[int, str]]) -> Iterator[Record]:
    """A query a line, either all after their ids (`1 text`, `1:text`) or all bare."""
    lines = [(number, one_line(line)) for number, line in numbered if re.search(r"\w", line)]
    if len(lines) > 1 and _is_heading(lines[0][1]):
        number, line = lines.pop(0)
        source.report.count("Headings were skipped", f"{source.place(number)} {quoted(line)}")
    matches = [_NUMBERED.match(line) for _, line in lines]
    is_numbered = 2 * sum(map(bool, matches)) > len(lines)
    for (number, line), match in zip(lines, matches, strict=True):
        if not is_numbered:
            yield number, {"query": line}
        elif match:
            yield number, {"id": match[1], "query": match[2]}
        else:
            raise source.error(
                f"{quoted(line)} has no id, though other lines start with one", number
            )


def _is_heading(line: str) -> bool:
    """`query`, `qid query` or `# my topics`, which as a topic would shift the others' numbers."""
    words = line.split()
    if words[0] == "#":
        return not _NUMBERED.match(line[1:])
    return all(names.plain(word) in names.OF_TOPICS for word in words)


def from_records(origin: Origin, records: Iterator[Record]) -> list[Topic]:
    sample, records = sampled(origin, records)
    if not sample:
        raise origin.error("holds no topics")
    id_column, query_columns = _columns(origin, sample[0][1])
    title_column = chosen(origin, origin.found.columns, origin.options.title_column)
    topics: dict[str, tuple[str, Topic]] = {}
    for position, (line, fields) in enumerate(records, 1):
        id = _field(fields, [names.plain(id_column), *names.TOPIC_ID]) if id_column else position
        topic = _topic(
            origin, checked_id(origin, str(id), line, "topic"), fields, query_columns, title_column
        )
        if len(topic.query) > limits.QUERY_CHARACTERS:
            limit = f"{limits.QUERY_CHARACTERS:,} characters"
            raise origin.error(f"the query is longer than the limit of {limit}", line)
        if topic.id not in topics:
            topics[topic.id] = origin.place(line), topic
            continue
        earlier, first = topics[topic.id]
        if first != topic:
            cause = f"the id “{topic.id}” already belongs to a different topic ({earlier})"
            raise origin.error(cause, line)
        places = f"{topic.id} ({earlier} and {origin.place(line)})"
        origin.report.count("Exact repeats of a topic were merged", places)
    empty = [id for id, (_, topic) in topics.items() if not topic.query]
    if len(empty) == len(topics):
        found = listed(origin.found.columns)
        raise origin.error(
            f"no topic has a query. Name its column “query”; the columns are {found}"
        )
    origin.report.count_all("Topics with no query were kept, though they find nothing", empty)
    return [topic for _, topic in topics.values()]


def _columns(origin: Origin, first: dict[str, Any]) -> tuple[str, list[str]]:
    """The column of the id, if there is one, and those of a ready-made query."""
    options, columns = origin.options, origin.found.columns
    id = chosen(origin, columns, options.id_column) or names.find(columns, names.TOPIC_ID)
    query = [chosen(origin, columns, name) for name in options.text_columns]
    query = query or list(filter(None, [names.find(columns, names.QUERY)]))
    has_text = query or names.find(columns, names.TITLE + names.DESCRIPTION + names.NARRATIVE)
    if has_text:
        id = id or names.find(columns, names.TOPIC)
    else:
        others = [name for name in columns if name != id]
        id = id or (others.pop(0) if len(others) > 1 else "")
        query = others[:1]
        if not is_positional(first) or len(others) > 1:
            origin.report.say(f"In {origin.name}, the query is the column “{''.join(query)}”.")
    if not id:
        origin.report.say(f"{origin.name} has no topic ids, so its topics were numbered from 1.")
    origin.found.id_column, origin.found.text_columns = id, query
    return id, query


def _field(fields: dict[str, Any], wanted: list[str] | tuple[str, ...]) -> str:
    return as_text(fields.get(names.find(fields, wanted)))


def _topic(
    origin: Origin, id: str, fields: dict[str, Any], query_columns: list[str], title_column: str
) -> Topic:
    query = one_line(" ".join(_field(fields, [names.plain(name)]) for name in query_columns))
    if isinstance(fields.get("metadata"), dict):  # as in BEIR
        fields = {**fields["metadata"], **fields}
    parts = {
        "title": one_line(_field(fields, [names.plain(title_column), *names.TITLE])),
        "description": one_line(_field(fields, names.DESCRIPTION)),
        "narrative": one_line(_field(fields, names.NARRATIVE)),
    }
    wanted = origin.options.topic_fields
    with_query = {**parts, "title": parts["title"] or query}
    made = " ".join(filter(None, (with_query[name] for name in wanted)))
    if wanted and not made:
        origin.report.count(f"Topics with no {' or '.join(wanted)} kept their usual query", id)
    if not wanted and not query_columns and not parts["title"] and parts["description"]:
        origin.report.count("Topics with no title have their description as the query", id)
    return Topic(id, made or query or next(filter(None, parts.values()), ""), **parts)
