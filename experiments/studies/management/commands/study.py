from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from experiments.studies import exporting, lifecycle, places, replay, tasks
from experiments.studies.arrivals import platform_query
from experiments.studies.models import Mode, Study
from experiments.studies.pilot import Pilot
from search.errors import Refusal
from search.management.base import IrlabCommand, add_user_argument
from search.models import Job

ACTIONS = {
    "create": "make a draft from a TOML file",
    "launch": "freeze a draft and open it, or open a paused study; prints the link",
    "pause": "let nobody new begin",
    "close": "end it for good",
    "pilot": "send simulated participants through it",
    "export": "write its tables, codebook and design",
    "verify": "recompute every ranking that was shown",
}


class Command(IrlabCommand):
    help = "Create, pilot, launch, export or verify a user study."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        parsers = {name: actions.add_parser(name, help=text) for name, text in ACTIONS.items()}
        for name, each in parsers.items():
            each.add_argument("subject", metavar="FILE" if name == "create" else "NAME")
            add_user_argument(each)
        pilot, export = parsers["pilot"], parsers["export"]
        pilot.add_argument("--bots", type=int, required=True, metavar="N", help="finishers")
        pilot.add_argument("--dropout", type=float, default=0, metavar="P", help="from 0 to 0.9")
        pilot.add_argument("--seed", type=int, default=0, metavar="S")
        export.add_argument("folder", type=Path, metavar="FOLDER")
        export.add_argument("--pilot", action="store_true", help="the last pilot's data")
        export.add_argument("--no-xlsx", action="store_true", help="skip the slower workbook")

    def handle(self, action: str, subject: str, **options: Any) -> None:
        getattr(self, action)(subject, **options)

    def create(self, file: str, **options: Any) -> None:
        study = lifecycle.create_from_file(self.user, Path(file), with_runs=True)
        design = study.design
        size = "" if design.is_assessment else f" with {len(design.sequences)} sequences"
        self.stdout.write(f"Created the draft {study}{size}.")
        if warning := design.imbalance():
            self.say(warning)

    def launch(self, name: str, **options: Any) -> None:
        study = self.when_ready(lambda: lifecycle.launch(self.study(name, to_change=True)))
        site = settings.PUBLIC_URL or "http://127.0.0.1:8000"
        self.stdout.write(site + study.link)
        if study.design.personal_links:
            self.say(f"Make personal links at {site}{study.get_absolute_url()}")
        else:
            self.say(f"For Prolific: {site}{study.link}{platform_query(study)}")
        if lifecycle.is_local(site):
            self.say(lifecycle.LOCAL_LINK)

    def pause(self, name: str, **options: Any) -> None:
        lifecycle.pause(self.study(name, to_change=True))
        self.stdout.write(f"{name}: {self.study(name).state}")

    def close(self, name: str, **options: Any) -> None:
        lifecycle.close(self.study(name, to_change=True))
        self.stdout.write(f"{name}: {self.study(name).state}")

    def pilot(self, name: str, bots: int, dropout: float, seed: int, **options: Any) -> None:
        study = self.study(name, to_change=True)
        with self.jobs_here():
            job = tasks.start_pilot(study, self.user, Pilot(bots, dropout, seed))
        self.stdout.write("sequence\tfinished\tlost")
        for number, each in enumerate(places.by_sequence(study, Mode.PILOT), 1):
            self.stdout.write(f"{number}\t{each.finished}\t{each.lost}")
        self.say(f"{bots} bots finished, and {job.result['dropouts']} dropped out.")

    def export(self, name: str, folder: Path, pilot: bool, no_xlsx: bool, **options: Any) -> None:
        study, mode = self.study(name), Mode.PILOT if pilot else Mode.REAL
        if not study.participants.filter(mode=mode).exists():
            self.say("It has had no pilot." if pilot else "Nobody has taken part. Try --pilot.")
        exporting.clear(study, folder)
        paths = exporting.write_csv(study, mode, folder, self.report)
        paths += [] if no_xlsx else [exporting.write_xlsx(study, mode, folder, self.report)]
        self.stdout.write("\n".join(map(str, paths)))

    def verify(self, name: str, **options: Any) -> None:
        study = self.study(name)
        rankings, differences = self.when_ready(lambda: replay.verify(study, self.report))
        for line in differences:
            self.stdout.write(line)
        if differences:
            raise Refusal(f"{len(differences):,} of {rankings:,} rankings differ from the record.")
        self.stdout.write(f"Recomputed {rankings:,} rankings: none differs from the record.")

    def report(self, stage: str, progress: float) -> None:
        self.show(Job(stage=stage, progress=progress))

    def study(self, name: str, to_change: bool = False) -> Study:
        visible = Study.visible_to(self.user).order_by("name")
        if not (study := visible.filter(name=name).first()):
            names = ", ".join(visible.values_list("name", flat=True)[:10]) or "none yet"
            raise Refusal(f"There is no study “{name}”. Yours: {names}.")
        if to_change and study.owner != self.user:
            raise Refusal(f"Only {study.owner} can do that to “{name}”.")
        return study
