import gettext
import subprocess

import pytest
from django.conf import settings

from tools import translations


def messages(compiled):
    with compiled.open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def test_every_language_but_english_has_catalogues():
    assert {"en", *translations.LANGUAGES} == {code for code, _ in settings.LANGUAGES}


@pytest.mark.parametrize("catalogue", translations.CATALOGUES)
def test_every_catalogue_is_complete_and_compiled(catalogue, tmp_path):
    """If this fails, run `make translations`, fill the empty entries, and run it again."""
    translations.extract(catalogue, template := tmp_path / "django.pot")
    for language in translations.LANGUAGES:
        po, fresh = translations.po_file(catalogue, language), tmp_path / "django.mo"
        # msgcmp refuses a message that is missing, empty or fuzzy.
        for command in (["msgcmp", po, template], ["msgfmt", "--check-format", "-o", fresh, po]):
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        assert messages(po.with_suffix(".mo")) == messages(fresh)
