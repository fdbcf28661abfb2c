from argparse import ArgumentParser
from typing import Any

from search import formats
from search.errors import Refusal
from search.management.base import IrlabCommand, add_system_arguments


class Command(IrlabCommand):
    help = "Rank a collection for each of its topics, and write a TREC run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        add_system_arguments(parser)
        parser.add_argument("--judgments", metavar="QRELS", help="judgments to learn from")
        parser.add_argument("--keep-judged", action="store_true", help="list those documents too")
        parser.add_argument("--top", type=int, default=1000)

    def handle(self, *, name: str, keep_judged: bool, top: int, **options: Any) -> None:
        collection, searcher = self.collection(name), self.searcher(name, options)
        if not (topics := collection.topics()):
            raise Refusal(f"{name} has no topics. Add them with `irlab load --append --topics`.")
        judgments: formats.Qrels = {}
        if path := options["judgments"]:
            language = formats.Options(language=collection.analysis["language"])
            dataset = formats.Dataset(qrels=path, options=language)
            topics, judgments = dataset.topics_and_qrels(searcher.index.ids, topics)
            for notice in dataset.report.notices:
                self.say(notice)
        tag = f"irlab-{searcher.system.model}-{searcher.system.feedback}"
        for topic in topics:
            judged = judgments.get(topic.id, {})
            left_out = () if keep_judged else judged
            ranking = searcher.search(topic.query, judged, exclude=left_out, top=top)
            if not ranking:
                self.say(f"Topic {topic.id} has no results.")
            lines = formats.run_lines(topic.id, ranking.ids, ranking.scores, tag)
            self.stdout.write("".join(lines), ending="")
