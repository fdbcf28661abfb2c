"""What analysis knows about each language."""

from functools import cache
from pathlib import Path

# ISO 639-1 code: the name of its Snowball stemmer.
LANGUAGES = {
    "ar": "arabic", "hy": "armenian", "eu": "basque", "ca": "catalan", "cs": "czech",
    "da": "danish", "nl": "dutch", "en": "english", "eo": "esperanto", "et": "estonian",
    "fi": "finnish", "fr": "french", "de": "german", "el": "greek", "hi": "hindi",
    "hu": "hungarian", "id": "indonesian", "ga": "irish", "it": "italian", "lt": "lithuanian",
    "ne": "nepali", "no": "norwegian", "fa": "persian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "es": "spanish",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

# Letters in their own right, which only look like a letter with an accent.
LETTERS = "ñй"
OWN_LETTERS = {"da": "å", "et": "äöõüšž", "fi": "åäö", "no": "å", "sv": "åäö", "tr": "çğöşü"}

# These stemmers recognise many endings only by their accents, which people often leave out.
# Both spellings get one stem if a word is stripped of accents and given its ending's back.
ACCENTED_ENDINGS = {
    "pt": "ção ções ão ões ável ível áveis íveis ência ências ância âncias ávamos áramos éramos "
    "íramos íamos aríamos eríamos iríamos ássemos êssemos íssemos",
    "es": "ación ución logía logías ía ías ían íamos aría arías arían ería erías erían iría irías "
    "irían ará arán arás erá erán erás irá irán irás ábamos áramos iéramos ió",
    "ca": "ació ència ències ància àncies íssim íssima àvem àveu íem íeu",
}

# Many Russian nouns have a form with no ending, which the stemmer then cuts into: "система" gives
# "систем", but "систем" gives "сист". A second pass brings the two together.
STEMMED_TWICE = {"ru"}


@cache
def default_stopwords(language: str) -> tuple[str, ...]:
    """Function words only: the usual lists also drop words like "system" and "estado"."""
    path = Path(__file__).with_name("stopwords") / f"{language}.txt"
    return tuple(path.read_text("utf-8").split()) if path.exists() else ()
