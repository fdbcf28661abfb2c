"""Reading and writing the field's files, with no Django. docs/formats.md describes each format.

Input flows through these layers:

    archives, source    paths to files, and files to lines of text
    recognise           which reader a file needs
    smart, trec, jsonl, delimited, xlsx, prose, pdf, word, irdatasets
                        a reader each, giving records of named fields
    documents, topics, qrels, runs
                        records to checked values
    dataset             all of it together, with duplicates removed and ids reconciled
"""

from search.formats import limits
from search.formats.archives import unpiped
from search.formats.beir import write_beir
from search.formats.dataset import Dataset
from search.formats.export import csv_lines, write_xlsx
from search.formats.ids import match_ids
from search.formats.options import FORMATS, TOPIC_FIELDS, Options, parse_grades, parse_names
from search.formats.qrels import qrels_lines
from search.formats.reading import (
    read_documents,
    read_qrels,
    read_run,
    read_text,
    read_topics,
    read_words,
)
from search.formats.report import FileReport, Report
from search.formats.runs import run_lines
from search.formats.shapes import Document, FormatError, Qrels, Run, Topic, content
from search.formats.text import clean, one_line

__all__ = [
    "FORMATS",
    "TOPIC_FIELDS",
    "Dataset",
    "Document",
    "FileReport",
    "FormatError",
    "Options",
    "Qrels",
    "Report",
    "Run",
    "Topic",
    "clean",
    "content",
    "csv_lines",
    "limits",
    "match_ids",
    "one_line",
    "parse_grades",
    "parse_names",
    "qrels_lines",
    "read_documents",
    "read_qrels",
    "read_run",
    "read_text",
    "read_topics",
    "read_words",
    "run_lines",
    "unpiped",
    "write_beir",
    "write_xlsx",
]
