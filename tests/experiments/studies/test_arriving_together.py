"""People who arrive at a real server at the same moment."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from experiments.studies.models import Assessment, Participant


def arrive_together(url, count, forms):
    """Each fetches the link, and all then send each form at the same moment."""
    barrier = threading.Barrier(count, timeout=60)

    def arrive(number):
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        response = browser.open(f"{url}?PROLIFIC_PID=p{number}&SESSION_ID=s{number}")
        for _ in range(forms):
            fields = re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', response.read().decode())
            barrier.wait()
            response = browser.open(response.url, urlencode([*fields, ("answer-age", 30)]).encode())
        response.close()

    with ThreadPoolExecutor(count) as threads:
        list(threads.map(arrive, range(count)))


@pytest.mark.parametrize("screening", [0, 1])
def test_24_simultaneous_arrivals_are_balanced(site, launch, example, screening):
    study = launch(topics=example["topics"], questions=example["questions"][:screening])
    arrive_together(site + study.link, 24, forms=1 + screening)
    people = Participant.objects.all()
    assert Counter(each.sequence for each in people) == dict.fromkeys(range(1, 9), 3)
    assert sorted(each.number for each in people) == list(range(1, 25))


def test_simultaneous_assessors_never_overfill_a_document(site, assessment):
    arrive_together(site + assessment(documents_per_assessor=2).link, 12, forms=2)
    assert list(Counter(Assessment.objects.values_list("item", flat=True)).values()) == [2] * 6
