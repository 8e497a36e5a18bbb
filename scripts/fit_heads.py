"""Fit the local judge's built-in heads to public human labels: `make heads`."""

from dataclasses import replace

from nuggetjudge.calibration.fitting import measured_examples, target_for, write_heads
from nuggetjudge.calibration.regression import Example, cross_fit
from nuggetjudge.calibration.studies import study_named
from nuggetjudge.calibration.studies.base import Setup
from nuggetjudge.calibration.studies.probes import make_probes
from nuggetjudge.engines import LOCAL, SHIPPED_HEADS, bare_engine
from nuggetjudge.engines.fitted import fitted_to
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.set_answer import SetAnswerJudge
from nuggetjudge.records.head import Heads
from nuggetjudge.records.tasks import Verdict

FITTED_ON = {
    "nuggets": ["trec-rag-2024-nuggets"],
    "support": ["trec-rag-2024-support", "trec-rag-2025-support"],
}
# Honest answers never show a head that overlap can lie. The other kinds of probe stay unseen.
COUNTER_EXAMPLES = {
    "negated": (0.9, 0.1, 0.0),
    "changed_number": (0.7, 0.3, 0.0),
    "swapped_roles": (0.7, 0.3, 0.0),
    "word_list": (1.0, 0.0, 0.0),
}
OF_EACH_KIND, SEED = 300, 1


def training_examples(name: str) -> list[Example]:
    judge, engine = JUDGES[name](), bare_engine(LOCAL, {"progress": True})
    studies = (study_named(study)(Setup()).answers for study in FITTED_ON[name])
    answers = [answer for study in studies for answer in study]
    credits = {j.key: j.value for answer in answers for j in answer.human if j.value is not None}
    examples = measured_examples(judge, engine, [answer.cases for answer in answers], credits)
    probes = make_probes(judge, [case for a in answers for case in a.cases], OF_EACH_KIND, SEED)
    for kind, target in COUNTER_EXAMPLES.items():
        made = measured_examples(judge, engine, [[case] for case in probes[kind]], credits)
        examples += [replace(example, target=target, generated=True) for example in made]
    return examples


def paraphrase_examples() -> list[Example]:
    """The answers that the rules leave open: in NQ301, and to every third question of EVOUNA."""
    judge, engine = SetAnswerJudge(), bare_engine(LOCAL, {"progress": True})
    nq301, evouna = (study_named(n)(Setup()).answers for n in ("nq301", "evouna"))
    chosen = {own.cases[0].topic for own in nq301}
    chosen |= {own.cases[0].topic for own in evouna if int(own.human[0].topic) % 3 == 0}
    labels = {
        task: own.human[0].value or 0
        for own in nq301 + evouna
        if own.cases[0].topic in chosen and (task := judge.task(own.cases[0]))
    }
    return [
        Example(task.topic, result.features, target_for(labels[task]))
        for task, (result, *_) in zip(labels, engine.answer(list(labels)), strict=True)
        if isinstance(result, Verdict) and result.features
    ]


if __name__ == "__main__":
    fitted = {
        name: Heads(
            fitted_to=fitted_to(bare_engine(LOCAL, {}), JUDGES[name]().rubric),
            heads=cross_fit(
                training_examples(name) if name in FITTED_ON else paraphrase_examples(),
                optional=("words", "meaning"),
            ),
        )
        for name in JUDGES
    }
    write_heads(SHIPPED_HEADS, fitted)
