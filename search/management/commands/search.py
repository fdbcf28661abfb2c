import json
import re
from argparse import ArgumentParser
from typing import Any

from search.engine import Ranking
from search.errors import Refusal
from search.management.base import IrlabCommand, add_system_arguments
from search.sessions.snippets import heading


class Command(IrlabCommand):
    help = "Rank a collection for one query. Judged documents stay in the list."
    waits_for_worker = False

    def run_from_argv(self, argv: list[str]) -> None:
        match argv:  # a space keeps a query such as `-ology` from being taken for an option
            case [_, _, name, query, *rest] if name[:1] != "-" and re.match("-(?!-|h$)", query):
                argv = [*argv[:3], f" {query}", *rest]
        super().run_from_argv(argv)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("query", help="in quotes, if it has several words")
        add_system_arguments(parser)
        for judgment in ("--relevant", "--nonrelevant"):
            parser.add_argument(judgment, action="append", default=[], metavar="ID")
        parser.add_argument("--top", type=int, default=10)
        parser.add_argument("--explain", action="store_true", help="show each score's arithmetic")
        parser.add_argument("--json", action="store_true")

    def handle(
        self, *, name: str, relevant: list[str], nonrelevant: list[str], **options: Any
    ) -> None:
        searcher = self.searcher(name, options)
        judgments = dict.fromkeys(relevant, 1) | dict.fromkeys(nonrelevant, 0)
        for id in judgments:
            if id not in searcher.index.ids:
                raise Refusal(f"{name} has no document “{id}”.")
            if id in relevant and id in nonrelevant:
                raise Refusal(f"“{id}” is judged both relevant and not relevant.")
        ranking = searcher.search(options["query"], judgments, top=options["top"])
        for notice in ranking.notices:
            self.say(notice)
        if ranking.ignored:
            self.say(f"Ignored, since no document has them: {', '.join(ranking.ignored)}.")
        if options["json"]:
            self.write_json(ranking, options["explain"])
        else:
            self.write_list(ranking, options["explain"])

    def write_json(self, ranking: Ranking, explain: bool) -> None:
        results = [
            {"id": id, "score": score}
            | ({"explanation": ranking.explain(id).as_dict()} if explain else {})
            for id, score in ranking
        ]
        self.stdout.write(
            json.dumps({"query": ranking.query, "results": results}, ensure_ascii=False)
        )

    def write_list(self, ranking: Ranking, explain: bool) -> None:
        if not ranking:
            self.say("No document matches.")
        documents = ranking.method.index.version.documents()  # type: ignore[attr-defined]
        for rank, (id, score) in enumerate(ranking, 1):
            title = heading(*documents.values_list("title", "text").get(external_id=id))
            self.stdout.write(f"{rank:>3}  {score:9.4f}  {id}  {title}")
            if explain:
                self.stdout.write("\n".join(ranking.explain(id).lines(3)))
