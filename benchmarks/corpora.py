"""The benchmarks' corpora, made from the GCIDE dictionary (Debian's package dict-gcide)."""

import gzip
import json
import random
import string
from collections.abc import Iterator
from pathlib import Path

from search.engine import Analyzer

BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
CORPORA = {
    "small": "126,000 entries",
    "large": "1,000,000 resampled",
    "long": "10,000 long",
    "tenth": "100,000 resampled",
}


def corpus_file(name: str, dictionary: Path, folder: Path) -> Path:
    path = folder / f"{name}.jsonl"
    if not path.exists():
        with path.with_suffix(".part").open("w") as file:
            for number, words in enumerate(_documents(name, _entries(dictionary))):
                print(json.dumps({"id": f"d{number}", "text": " ".join(words)}), file=file)
        path.with_suffix(".part").rename(path)
    return path


def texts_of(path: Path) -> list[str]:
    with path.open() as file:
        return [json.loads(line)["text"] for line in file]


def queries_from(texts: list[str], count: int = 200, seed: int = 7) -> list[str]:
    """Four words, other than stop words, drawn from a random document."""
    rng, queries, analyzer = random.Random(seed), [], Analyzer()
    while len(queries) < count:
        words = [w.lower() for w in rng.choice(texts).split() if w.isalpha() and analyzer(w)]
        if len(words) >= 4:
            queries.append(" ".join(rng.sample(words, 4)))
    return queries


def _entries(dictionary: Path) -> list[list[str]]:
    """dictd's index has a line for each headword: its entry's offset and size, in base 64."""
    text = gzip.decompress((dictionary / "gcide.dict.dz").read_bytes()).decode("latin-1")
    places = set()
    for line in (dictionary / "gcide.index").read_text("latin-1").splitlines():
        headword, offset, size = line.split("\t")[:3]
        if not headword.startswith("00-"):
            places.add((_number(offset), _number(size)))
    return [text[offset : offset + size].split() for offset, size in sorted(places)]


def _number(digits: str) -> int:
    value = 0
    for digit in digits:
        value = 64 * value + BASE64.index(digit)
    return value


def _documents(name: str, entries: list[list[str]]) -> Iterator[list[str]]:
    rng = random.Random(0)
    if name == "small":
        yield from entries
    elif name == "long":  # 40 consecutive entries, about 1,700 words
        for _ in range(10_000):
            start = rng.randrange(len(entries) - 40)
            yield [word for entry in entries[start : start + 40] for word in entry]
    else:  # half of one entry and half of another: real statistics, but no new words
        for _ in range(1_000_000 if name == "large" else 100_000):
            first, second = rng.choices(entries, k=2)
            yield first[: len(first) // 2] + second[len(second) // 2 :]
