"""Each engine behind one interface: BM25 (k1 1.2, b 0.75), stems, one stop list, one thread.

Making one indexes the texts. `search` gives the numbers of the ten best. `refine` is a feedback
round with 5 relevant documents and 20 new terms.
"""

import json
import os
from pathlib import Path
from typing import Any

from search.engine import Analyzer, Index, Searcher

STOPWORDS = list(Analyzer().stopwords)
TOP, RELEVANT, TERMS = 10, 5, 20


class Irlab:
    def __init__(self, texts: list[str], folder: Path) -> None:
        self.index = Index.build(enumerate(texts))
        self.searcher = Searcher(self.index, "bm25", "rm3", terms=TERMS)

    def search(self, query: str) -> list[Any]:
        return self.searcher.search(query, top=TOP).ids


class Tantivy:
    def __init__(self, texts: list[str], folder: Path) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="ours", index_option="freq")
        schema.add_unsigned_field("number", fast=True)
        analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        stop, stem = tantivy.Filter.custom_stopword(STOPWORDS), tantivy.Filter.stemmer("english")
        for step in (tantivy.Filter.lowercase(), stop, stem):
            analyzer = analyzer.filter(step)
        self.index = tantivy.Index(schema.build())
        self.index.register_tokenizer("ours", analyzer.build())
        writer = self.index.writer(2_000_000_000, 1)  # room for one segment
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def search(self, query: str) -> list[Any]:
        hits = self.searcher.search(self.index.parse_query(query, ["text"]), TOP, count=False).hits
        return [address.doc for _, address in hits]


class Bm25s:
    def __init__(self, texts: list[str], folder: Path) -> None:
        import bm25s
        import Stemmer

        self.tokenize = bm25s.tokenize
        stemmer = Stemmer.Stemmer("english")
        self.analysis = {"stopwords": STOPWORDS, "stemmer": stemmer, "show_progress": False}
        self.index = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
        self.index.index(self.tokenize(texts, **self.analysis), show_progress=False)

    def search(self, query: str) -> list[Any]:
        tokens = self.tokenize([query], return_ids=False, **self.analysis)
        if not tokens[0]:
            return []
        return list(self.index.retrieve(tokens, k=TOP, show_progress=False, n_threads=1)[0][0])


class Xapian:
    def __init__(self, texts: list[str], folder: Path) -> None:
        import xapian

        self.xapian, self.stopper = xapian, xapian.SimpleStopper()
        for word in STOPWORDS:
            self.stopper.add(word)
        generator, self.parser = xapian.TermGenerator(), xapian.QueryParser()
        for part in (generator, self.parser):
            part.set_stemmer(xapian.Stem("english"))
            part.set_stemming_strategy(part.STEM_ALL)
            part.set_stopper(self.stopper)
        generator.set_stopper_strategy(generator.STOP_ALL)
        database = xapian.WritableDatabase(str(folder), xapian.DB_CREATE_OR_OVERWRITE)
        for text in texts:
            document = xapian.Document()
            generator.set_document(document)
            generator.index_text_without_positions(text)
            database.add_document(document)
        database.close()
        self.enquire = xapian.Enquire(xapian.Database(str(folder)))
        self.enquire.set_weighting_scheme(xapian.BM25Weight(1.2, 0, 1, 0.75, 0))

    def search(self, query: str, top: int = TOP) -> list[Any]:
        self.enquire.set_query(self.parser.parse_query(query, 0))
        return [hit.docid - 1 for hit in self.enquire.get_mset(0, top)]

    def refine(self, query: str, relevant: list[Any], top: int = TOP) -> list[Any]:
        xapian, marked = self.xapian, self.xapian.RSet()
        for number in relevant:
            marked.add_document(int(number) + 1)
        self.enquire.set_query(typed := self.parser.parse_query(query, 0))
        terms = [item.term for item in self.enquire.get_eset(TERMS, marked)]
        self.enquire.set_query(xapian.Query(xapian.Query.OP_OR, [typed, *terms]))
        return [hit.docid - 1 for hit in self.enquire.get_mset(0, top, marked)]


class Anserini:
    """Needs Java 21, and ANSERINI_JAR naming the jar that pyserini ships."""

    def __init__(self, texts: list[str], folder: Path) -> None:
        import jnius_config

        if not jnius_config.vm_running:
            jnius_config.set_classpath(os.environ["ANSERINI_JAR"])
            jnius_config.add_options("-Xmx4g")
        from jnius import autoclass

        stop_list = folder.with_suffix(".stop")
        stop_list.write_text("\n".join(STOPWORDS))
        arguments = ["-input", "", "-collection", "JsonCollection", "-index", str(folder)]
        indexer = autoclass("io.anserini.index.SimpleIndexer")(
            [*arguments, "-threads", "1", "-storeDocvectors", "-stopwords", str(stop_list)]
        )
        for start in range(0, len(texts), 10_000):
            batch = enumerate(texts[start : start + 10_000], start)
            indexer.addRawDocuments([json.dumps({"id": str(n), "contents": t}) for n, t in batch])
        indexer.close()
        english = autoclass("io.anserini.analysis.DefaultEnglishAnalyzer")
        analyzer = english.fromArguments("porter", False, str(stop_list))
        opened = autoclass("io.anserini.search.SimpleSearcher")
        self.plain, self.rm3 = opened(str(folder), analyzer), opened(str(folder), analyzer)
        for searcher in (self.plain, self.rm3):
            searcher.set_bm25(1.2, 0.75)
        self.rm3.set_rm3(TERMS, RELEVANT, 0.3)

    def search(self, query: str) -> list[Any]:
        return [hit.docid for hit in self.plain.search(query, TOP)]

    def refine(self, query: str, relevant: list[Any]) -> list[Any]:
        """Its searcher takes no judgments, so this includes finding the top five."""
        return [hit.docid for hit in self.rm3.search(query, TOP)]


class Pisa:
    """Built for batches, and timed on one. It takes no stop list but its own."""

    def __init__(self, texts: list[str], folder: Path) -> None:
        from pyterrier_pisa import PisaIndex

        index = PisaIndex(str(folder), "text", threads=1)
        index.index({"docno": str(number), "text": text} for number, text in enumerate(texts))
        self.retriever = index.bm25(1.2, 0.75, num_results=TOP, threads=1)

    def search_all(self, queries: list[str]) -> Any:
        import pandas

        return self.retriever(
            pandas.DataFrame({"qid": list(map(str, range(len(queries)))), "query": queries})
        )

    def search(self, query: str) -> list[Any]:
        return list(self.search_all([query]).docno)


PEERS = {"tantivy": Tantivy, "bm25s": Bm25s, "Xapian": Xapian, "Anserini": Anserini, "PISA": Pisa}
