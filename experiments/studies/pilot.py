"""Simulated participants, who go through the same flow as people and take no real place."""

import random
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from django.utils import timezone

from experiments.evaluation import Assessor
from experiments.studies import flow, lifecycle
from experiments.studies.arrivals import Arrival
from experiments.studies.design import Question
from experiments.studies.models import Mode, Participant, Study
from experiments.studies.outcomes import Scorer
from experiments.studies.questionnaires import Questionnaire
from search import formats
from search.errors import Refusal
from search.models import SearchSession
from search.sessions.recording import record
from search.sessions.services import next_round

MOST_BOTS, MOST_DROPOUT = 5000, 0.9


@dataclass(frozen=True)
class Pilot:
    bots: int
    dropout: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.bots <= MOST_BOTS:
            raise Refusal(f"A pilot needs from 1 to {MOST_BOTS:,} bots.")
        if not 0 <= self.dropout <= MOST_DROPOUT:
            raise Refusal(f"The dropout must be a chance from 0 to {MOST_DROPOUT}.")

    def run(self, study: Study, report: Callable[[str, float], None]) -> int:
        """Replace the last pilot of a prepared study. Gives the number of dropouts.

        Bots come in waves, as from a platform: each wave replaces the last one's dropouts.
        """
        lifecycle.erase_all(study, Mode.PILOT)
        dice, finished, dropped = random.Random(self.seed), 0, 0
        qrels = Scorer(study).qrels
        while finished < self.bots:
            for _ in range(self.bots - finished):
                report("Sending bots through the study", finished / self.bots)
                bot = Bot(flow.enrol(study, uuid.uuid4().hex, Arrival(), Mode.PILOT), dice, qrels)
                steps = len(study.design.steps)
                leaves = dice.random() < self.dropout
                bot.take_part(dice.randrange(steps) if leaves else steps)
                finished, dropped = finished + (not leaves), dropped + leaves
            gone = study.participants.filter(mode=Mode.PILOT, status=Participant.Status.ACTIVE)
            gone.update(held_until=timezone.now())
        return dropped


class Bot:
    """Judges by the qrels, with a carelessness of its own; without qrels, at random."""

    def __init__(self, participant: Participant, dice: random.Random, qrels: formats.Qrels) -> None:
        self.participant, self.dice, self.qrels = participant, dice, qrels
        false_relevant = dice.uniform(0, 0.1) if qrels else 0.3
        self.assessor = Assessor(dice.uniform(0.05, 0.35), false_relevant, dice.getrandbits(32))
        self.best_grade = len(participant.study.design.labels) - 1

    def take_part(self, steps: int) -> None:
        who = self.participant
        for _ in range(steps):
            step = who.current_step
            if step.kind == "search":
                self.search(flow.session_of(who))
            elif step.kind == "assess":
                hand = who.assessments.values_list("pk", "item__topic", "item__document")
                for pk, topic, document in list(hand):
                    flow.assess(who, pk, self.grade(topic, document))
            questions = who.study.design.asks(step)
            form = Questionnaire(questions, {f"answer-{q.key}": self.answer(q) for q in questions})
            if not form.is_valid():
                raise Refusal(f"A bot could not answer: {form.errors.as_text()}")
            flow.advance(who, form)

    def search(self, session: SearchSession) -> None:
        assert session.topic
        for _ in range(self.dice.randint(2, 3)):
            round = next_round(session, session.topic.query)
            actions: list[dict[str, object]] = [{"kind": "page", "subject": 1}]
            for id, _score in round.shown[: self.dice.randint(4, 8)]:
                if self.dice.random() < 0.3:
                    actions += [{"kind": kind, "subject": id} for kind in ("open", "close")]
                mark = self.grade(session.topic.external_id, id)
                actions.append({"kind": "judge", "subject": id, "mark": mark})
            record(session, [a | {"key": uuid.uuid4().hex, "round": round.number} for a in actions])

    def grade(self, topic: str, document: str) -> int:
        truth = self.qrels.get(topic, {}).get(document, 0)
        return min(self.assessor.grade(topic, document, truth), self.best_grade)

    def answer(self, question: Question) -> object:
        """At random, but passing every check."""
        if question.type == "likert":
            return self.dice.randint(1, question.points)
        if question.type == "number":
            limits = [each for each in (question.minimum, question.maximum) if each is not None]
            return self.dice.uniform(min(limits, default=0), max(limits, default=100))
        if question.type == "text":
            return "A bot's answer."
        return question.options.index(self.dice.choice(question.accept or question.options)) + 1
