"""An index version's arrays as database rows."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from search import jobs
from search.bulk import delete_in_steps
from search.engine import Analyzer, Index
from search.engine.derived import Arrays
from search.engine.matrix import Matrix
from search.engine.strings import Strings, decode, encode
from search.models import ArrayPart, IndexVersion, PostingBlock

PART_BYTES = 1 << 20
BLOCK_POSTINGS = PART_BYTES // 5  # a document's number and, nearly always, one byte of count
IDS = "ids"


def write_index(run: jobs.Run, version: IndexVersion, index: Index) -> None:
    delete_in_steps(version.posting_blocks.all(), 4)
    starts, documents, counts = index.by_term
    for number, (first, last) in enumerate(index.by_term.runs(BLOCK_POSTINGS)):
        run.report("Storing postings", starts[first] / starts[-1])
        span, terms = slice(starts[first], starts[last]), np.arange(first, last)
        arrays = {
            "terms": encode(index.terms.take(terms)),
            "words": encode(index.words.take(terms)),
            "frequencies": index.document_frequencies[first:last].astype(np.int32),
            "documents": documents[span],
            "counts": counts[span].astype(np.min_scalar_type(int(counts[span].max()))),
        }
        with run.writing():
            version.posting_blocks.create(
                number=number,
                first_term=index.terms[first],
                last_term=index.terms[last - 1],
                data=_packed(arrays),
            )
    write_arrays(run, version, IDS, {IDS: index.ids.data})


def read_index(version: IndexVersion) -> Index | None:
    """None if its data has been pruned, or is not whole yet."""
    blocks = [_unpacked(data) for data in _data(version.posting_blocks.order_by("number"))]
    # The ids are written last and pruned first, so they vouch for the blocks.
    if not (ids := read_arrays(version, IDS)):
        return None

    def joined(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.zeros(0, dtype), *(block[name] for block in blocks)], dtype=dtype)

    starts = np.concatenate(([0], joined("frequencies", np.int64).cumsum()))
    return Index.assemble(
        Analyzer(**version.analysis),
        Strings.unpack(ids[IDS]),
        decode(joined("terms", np.uint8)),
        decode(joined("words", np.uint8)),
        Matrix(starts, joined("documents", np.int32), joined("counts", np.float32)),
    )


def write_arrays(run: jobs.Run, version: IndexVersion, key: str, arrays: Arrays) -> None:
    delete_in_steps(version.array_parts.filter(key=key).order_by("remaining"), 4)
    data = _packed(arrays)
    for start in range(0, len(data), PART_BYTES):
        remaining = (len(data) - start - 1) // PART_BYTES
        with run.writing():
            part = data[start : start + PART_BYTES]
            version.array_parts.create(key=key, remaining=remaining, data=part)


def has_arrays(version: IndexVersion, key: str) -> bool:
    return version.array_parts.filter(key=key, remaining=0).exists()


def read_arrays(version: IndexVersion, key: str) -> Arrays | None:
    if not has_arrays(version, key):
        return None
    return _unpacked(b"".join(_data(version.array_parts.filter(key=key).order_by("-remaining"))))


def delete_data(version: IndexVersion) -> None:
    delete_in_steps(version.array_parts.order_by("remaining"), 4)
    delete_in_steps(version.posting_blocks.all(), 4)


def _data(rows: QuerySet[PostingBlock] | QuerySet[ArrayPart]) -> Iterator[Any]:
    return rows.values_list("data", flat=True).iterator(chunk_size=8)


def _packed(arrays: Arrays) -> bytes:
    np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def _unpacked(data: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
