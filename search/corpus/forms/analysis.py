import tempfile
from pathlib import Path
from typing import Any

from django import forms

from search import formats
from search.corpus.forms.fields import TextField
from search.engine import LANGUAGES, Analyzer
from search.engine.analysis.languages import default_stopwords
from search.errors import Refusal

WORD_LIST_BYTES = 5 * formats.limits.MB
SWITCHES = ("stemming", "fold_accents", "lowercase", "normalize")


class AnalysisForm(forms.Form):
    """Every setting of an `Analyzer`. Once valid, `cleaned_data["analyzer"]` is one."""

    language = forms.ChoiceField(
        choices=sorted(
            ((code, name.title()) for code, name in LANGUAGES.items()), key=lambda c: c[1]
        )
    )
    stemming = forms.BooleanField(required=False, label="Reduce words to stems")
    fold_accents = forms.BooleanField(required=False, label="Ignore accents")
    lowercase = forms.BooleanField(required=False, label="Ignore letter case")
    normalize = forms.BooleanField(required=False, label="Normalise Unicode")
    drop_stopwords = forms.BooleanField(required=False, label="Drop stop words")
    stopwords = TextField(
        rows=4,
        required=False,
        label="Your own stop words",
        help_text="They replace the language’s list. English, Portuguese, Spanish, Catalan and "
        "Russian have one.",
    )
    stopwords_file = forms.FileField(required=False, label="Stop words from a file")
    phrases = TextField(
        rows=4,
        required=False,
        label="Key phrases",
        help_text="One a line. Each becomes a term beside its words, such as “boundary layer”.",
    )
    phrases_file = forms.FileField(required=False, label="Key phrases from a file")
    pairs = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=10**9,
        label="Frequent word pairs",
        help_text="Neighbouring words become a term if at least this many documents have them. "
        "Leave it empty for none.",
    )

    def __init__(self, *args: Any, analyzer: Analyzer | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        analyzer = analyzer or Analyzer()
        is_own = analyzer.stopwords != default_stopwords(analyzer.language)
        self.initial = {
            **self.initial,
            **analyzer.settings(),
            "drop_stopwords": bool(analyzer.stopwords) or not is_own,
            "stopwords": "\n".join(analyzer.stopwords) if is_own else "",
            "phrases": "\n".join(analyzer.phrases),
            "pairs": analyzer.pairs or None,
        }

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if "language" in data:
            stopwords = self._words("stopwords") or None
            data["analyzer"] = Analyzer(
                data["language"],
                stopwords=stopwords if data["drop_stopwords"] else (),
                phrases=self._words("phrases"),
                pairs=data.get("pairs") or 0,
                **{name: data[name] for name in SWITCHES},
            )
        return data

    @property
    def has_analysis_errors(self) -> bool:
        return any(name in self.errors for name in AnalysisForm.base_fields)

    def _words(self, name: str) -> list[str]:
        """The lines that were typed, and those of the file."""
        words = self.cleaned_data.get(name, "").split("\n")
        file = self.cleaned_data.get(f"{name}_file")
        if max(file.size if file else 0, sum(map(len, words))) > WORD_LIST_BYTES:
            limit = formats.limits.spelt(WORD_LIST_BYTES)
            self.add_error(name, f"A list of words can have {limit} at most.")
            return []
        if file:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, file.name)).write_bytes(file.read())
                try:
                    words += formats.read_words(path, self.cleaned_data["language"])
                except Refusal as refusal:
                    self.add_error(f"{name}_file", str(refusal))
        return list(dict.fromkeys(filter(None, map(formats.one_line, words))))
