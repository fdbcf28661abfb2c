"""Who a link says that someone is."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from experiments.studies.models import Study
from search import formats
from search.errors import Refusal

ID_CHARACTERS = 200
# As in {{%PROLIFIC_PID%}}, ${workerId}, %SURVEY_CODE% or [id].
PLACEHOLDER = re.compile(r"[{}%\[\]<>]")


class Arrival(NamedTuple):
    person: str = ""
    platform_study: str = ""
    submission: str = ""


def arrival_from(study: Study, query: Mapping[str, Any]) -> Arrival:
    """A personal link's signature plays the part of a platform's submission id."""
    design = study.design
    if "person" in query and "pass" in query:
        person = formats.clean(query["person"])
        if constant_time_compare(query["pass"], _signature(study, person)):
            return Arrival(person, submission=query["pass"])
        raise Refusal(_("This link is incomplete. Please use the whole link that you were given."))
    names = design.participant_parameter, design.study_parameter, design.submission_parameter
    ids = [formats.clean(query.get(name, "")) for name in names]
    for name, id in zip(names, ids, strict=True):
        if PLACEHOLDER.search(id) or id == name or len(id) > ID_CHARACTERS:
            text = _(
                "The link has a placeholder where your %(name)s should be. "
                "Please open the study from the site that invited you."
            )
            raise Refusal(text % {"name": name})
    return Arrival() if design.personal_links else Arrival(*ids)


def personal_link(study: Study, person: str) -> str:
    """Signed rather than stored, since nothing about a person is kept before they consent."""
    return f"{study.link}?{urlencode({'person': person, 'pass': _signature(study, person)})}"


def platform_query(study: Study) -> str:
    """What follows the link: Prolific's placeholders, under the names that the design reads."""
    design = study.design
    return (
        f"?{design.participant_parameter}={{{{%PROLIFIC_PID%}}}}"
        f"&{design.study_parameter}={{{{%STUDY_ID%}}}}"
        f"&{design.submission_parameter}={{{{%SESSION_ID%}}}}"
    )


def _signature(study: Study, person: str) -> str:
    return salted_hmac("personal link", person, study.secret, algorithm="sha256").hexdigest()[:24]
