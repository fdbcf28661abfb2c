import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from experiments import services
from experiments.design import MOST_SEED, Baseline, Design, Entry
from experiments.evaluation import DEFAULT_MEASURES, Protocol, SimulatedSearcher, searchers
from experiments.models import Experiment, UploadedRun
from experiments.run_files import read_rankings
from search import formats
from search.corpus.forms.fields import ManyFilesField, TextField
from search.engine import System
from search.errors import Refusal
from search.models import Collection, QrelSet, User
from search.sessions.system_form import system_from

MOST_BLOCKS = 12  # a clone of more systems lists the rest as text
MOST_RUN_BYTES = 200 * formats.limits.MB
SEARCHER = asdict(SimulatedSearcher())


def block(entry: Entry | None = None) -> dict[str, Any]:
    """What experiments/system.html needs to draw one system's fields."""
    return {"prefix": f"s{secrets.token_hex(4)}-", "entry": entry or Entry(System())}


class QrelsField(forms.ModelChoiceField):
    def label_from_instance(self, qrels: Any) -> str:
        other = qrels.collection.qrel_set_id != qrels.pk
        return f"{qrels.collection}: {qrels}" + (f", of {qrels.created:%Y-%m-%d}" if other else "")


class ExperimentForm(forms.Form):
    qrels = QrelsField(QrelSet.objects.none(), label="Collection and qrels", empty_label=None)
    name = TextField(max_length=100, required=False, help_text="Optional.")
    note = TextField(
        max_length=2000,
        required=False,
        rows=2,
        help_text="Optional. It stands at the top of the report.",
    )
    more_systems = forms.CharField(
        required=False,
        label="Systems as text",
        widget=forms.Textarea({"rows": 3, "placeholder": "vsm ide-dec-hi terms=10:50:10"}),
        help_text="One a line, as MODEL FEEDBACK NAME=VALUE…",
    )
    runs = ManyFilesField(
        required=False,
        label="Runs made by other tools",
        help_text="TREC run files. They are measured under the same protocol, without feedback.",
    )
    kept_runs = forms.ModelMultipleChoiceField(
        UploadedRun.objects.none(),
        required=False,
        label="Runs of the original",
        widget=forms.CheckboxSelectMultiple,
    )

    judge = forms.IntegerField(
        min_value=1, max_value=searchers.MOST_JUDGMENTS_PER_ROUND, label="Judgments per round"
    )
    rounds = forms.IntegerField(
        min_value=0, max_value=searchers.MOST_ROUNDS, label="Rounds of feedback"
    )
    seed = forms.IntegerField(
        min_value=0, max_value=MOST_SEED, help_text="For mistakes, folds and tests."
    )
    miss = forms.FloatField(
        min_value=0,
        max_value=1,
        label="Chance of a miss",
        help_text="A relevant one is judged not relevant.",
    )
    false_relevant = forms.FloatField(
        min_value=0, max_value=1, label="Chance of a false relevant", help_text="The opposite."
    )
    patience = forms.IntegerField(
        min_value=0, help_text="Stop after so many non-relevant in a row. 0 for never."
    )
    target = forms.IntegerField(
        min_value=0, help_text="Stop once so many are judged relevant. 0 for never."
    )

    protocol = forms.ChoiceField(
        choices=[(each.value, each.label) for each in Protocol],
        initial=Protocol.RESIDUAL.value,
        help_text="The residual collection gives no credit for documents that were already judged.",
    )
    baseline = forms.ChoiceField(
        choices=[(each.value, each.label) for each in Baseline],
        help_text="Every other system is tested against it.",
    )
    measures = forms.CharField(
        max_length=1000,
        initial=" ".join(DEFAULT_MEASURES),
        help_text="AP, P@k, R@k, Rprec, RR, RR@k, nDCG, nDCG@k, Bpref, Judged@k, IPrec@0.5, 3pt. "
        "Sweeps are tuned on the first.",
    )

    def __init__(self, user: User, original: Experiment | None, *data: Any) -> None:
        """`original` is the experiment to clone."""
        super().__init__(*data)
        self.initial = dict(SEARCHER)
        self.user, self.blocks = user, [block()]
        usable = Collection.visible_to(user).exclude(index=None).exclude(topic_set=None)
        choices: Any = self.fields["qrels"]
        choices.queryset = (
            QrelSet.objects.filter(collection__in=usable)
            .select_related("collection")
            .defer("grades")
            .order_by("collection__name", "-pk")
        )
        self.collections = usable.exclude(qrel_set=None).order_by("-pk")
        if original:
            self._copy(original)

    def _copy(self, original: Experiment) -> None:
        design, runs = original.design, original.runs.defer("data")
        kept: Any = self.fields["kept_runs"]
        kept.queryset = runs
        self.blocks = [block(entry) for entry in design.entries[:MOST_BLOCKS]]
        self.initial = asdict(design.searcher) | {
            "qrels": original.qrel_set_id,
            "name": services.free_name(original.name),
            "note": original.note,
            "more_systems": "\n".join(map(str, design.entries[MOST_BLOCKS:])),
            "kept_runs": list(runs),
            "protocol": design.protocol.value,
            "baseline": design.baseline.value,
            "measures": " ".join(design.measures),
        }

    def start(self) -> Experiment:
        if not self.is_valid():
            raise Refusal(
                " ".join(f"{each.label}: {error}" for each in self for error in each.errors)
            )
        data = self.cleaned_data
        searcher = SimulatedSearcher(**{name: data[name] for name in SEARCHER})
        design = Design.of(
            self._systems(), searcher, data["protocol"], data["measures"], data["baseline"]
        )
        runs = [*data["kept_runs"], *map(_read, data["runs"])]
        qrels, name = data["qrels"], data["name"]
        return services.create(self.user, name, qrels.collection, design, runs, qrels, data["note"])

    def _systems(self) -> Iterator[str]:
        data: Any = self.data
        for number, prefix in enumerate(data.getlist("system-prefix"), 1):
            try:
                system = system_from(data, prefix)
                yield str(Entry.parse(f"{system} {data.get(f'{prefix}sweep', '')}"))
            except Refusal as refusal:
                raise Refusal(f"System {number}: {refusal}") from None
        yield from filter(str.strip, self.cleaned_data["more_systems"].splitlines())


def _read(file: UploadedFile) -> UploadedRun:
    name = formats.clean(file.name or "run")
    if (file.size or 0) > MOST_RUN_BYTES:
        raise Refusal(f"{name} is over the limit of {formats.limits.spelt(MOST_RUN_BYTES)}.")
    with tempfile.TemporaryDirectory() as folder:
        # Errors name the file, so the copy keeps as much of its name as any file system allows.
        path = Path(folder, name[-60:])
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        return UploadedRun.of(name, read_rankings(path))
