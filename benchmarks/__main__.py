"""Time irlab beside its peers, and print each target's ratio. See docs/speed.md."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: every engine gets one thread

from benchmarks import crowd, engines, pages, simulation
from benchmarks.corpora import CORPORA, corpus_file, queries_from, texts_of
from benchmarks.installation import Installation
from benchmarks.peers import PEERS
from benchmarks.timing import show, verdict

PARTS = ["small", "long", "large", "simulation", "pages", "load", "crowd"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--gcide", type=Path, default=Path("/usr/share/dictd"))
    parser.add_argument("--corpora", type=Path, help="a folder to keep the corpora in")
    parser.add_argument("--npl", type=Path, help="the folder of the NPL collection")
    parser.add_argument("--postgres", metavar="URL", help="an empty database for the crowd")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch, indexing = Path(folder), {}
        corpus = partial(corpus_file, dictionary=options.gcide, folder=options.corpora or scratch)
        for part in options.parts:
            print(f"\n== {CORPORA.get(part, part)}", flush=True)
            (own := scratch / part).mkdir()
            if part in CORPORA:
                indexing[part] = engines.compare(texts_of(corpus(part)), options.peers, own)
            elif part == "simulation":
                simulation.compare(options.npl, own) if options.npl else print("Needs --npl.")
            elif part == "pages":
                (installation := Installation(own)).run("load", "small", corpus("small"))
                pages.compare(installation, queries_from(texts_of(corpus("small"))))
            elif part == "load":
                load(own, corpus("tenth"), corpus("large"), indexing.get("large", {}).get("Xapian"))
            else:
                for url in ["", options.postgres] if options.postgres else [""]:
                    home = own / ("postgres" if url else "sqlite")
                    print(f"On {home.name}", flush=True)
                    crowd.measure(Installation(home, url), corpus("small"), corpus("large"), home)


def load(scratch: Path, tenth: Path, large: Path, xapian: float | None) -> None:
    short, _ = Installation(scratch / "tenth").measure("load", "tenth", tenth)
    installation = Installation(scratch / "large")
    seconds, memory = installation.measure("load", "large", large)
    searching, _ = installation.measure("search", "large", "river bank")
    show("Commands, s", {"load 100,000": short, "load 1,000,000": seconds, "search it": searching})
    verdict("peak memory, GB", memory, most=3)
    verdict("ten times the documents", seconds / short, most=12)
    if xapian:
        verdict("irlab load / Xapian's indexing", seconds / xapian, most=1)


main()
