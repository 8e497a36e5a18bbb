"""Fit the weights of the set-answer grader: python -m scripts.fit_set_answers [WRITTEN.jsonl ...]

It learns from generated layouts, from the real answers to the questions that are not set aside,
from NQ301 and a sample of EVOUNA, and from the files given. A row of those has DeepSearchQA's `id`,
an `answer`, its `commits`, a verdict for each of the gold's `parts`, and what is `excessive`.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from nuggetjudge.calibration.studies.set_answers import FILE, SET_ASIDE, DeepSearchQA
from nuggetjudge.data.datasets.sets import obtain
from nuggetjudge.data.datasets.short_answers import evouna, nq301
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.judges import set_answer
from nuggetjudge.judges.set_answer.commitments import Response
from nuggetjudge.judges.set_answer.gold import name_of
from nuggetjudge.judges.set_answer.grading import Grader, with_entailment
from nuggetjudge.judges.set_answer.key import Key, key_for
from nuggetjudge.judges.set_answer.keyless import task_for
from nuggetjudge.judges.set_answer.matching import signs_of_a_mention
from nuggetjudge.judges.set_answer.statements import WITHDRAWN
from nuggetjudge.judges.set_answer.tokens import keys
from nuggetjudge.judges.set_answer.weights import Signs, question_id
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Gold
from scripts.set_answer_examples import examples

FOLDS, EVOUNA_STEP = 5, 4
PENALTY = {"group": 2.0, "candidate": 2.0, "mention": 0.3, "words": 1.0, "meaning": 1.0}
PRIORS = {
    "group": """marked 5, final 1, heading.marked 3, concludes 2, heading.concludes 1.5,
        qualifies 1, presented 1, bold 1.3, bare 1.2, echoes 1.2, focus 1, opens 1, closes .5,
        only 1, form.sections 2.5, form.highlighted .5, kind.alike 1.5, kind.narrows 1,
        kind.narrowed -1, kind.asked -2, kind.rejected later -1, doubted -3, rejects -2,
        declines -2, denies -1, trails -1, aside -2, heading.aside -1, heading.rejects -3,
        considers -1.5, working -1, hedges -.5, requests -1, bracketed -1, cited -1.5,
        form.detail -1.5, introduces -1, none.marked declines 6, none.no sign -4,
        none.marked nothing 4, none.opening declines 2.5, none.closing declines 2.5,
        none.declines .5, corrects 2.5, none.opening nothing 3,
        opposed -1.5, linked -1, after a decline -1.5, ordinary word -1""",
    "candidate": """odds 1, chosen 2, none -1, further guess 5, announced 4, behind -.5, asked -1,
        rival -4, bracketed -.5, rejected elsewhere -.5, alike.holds the best -1,
        alike.best is marked -1, alike.trails -.5, alike.denies -.5, alike.aside -.5,
        alike.hedges .1, alike.labelled 3""",
    "mention": "strict 4, short 2",
    "meaning": "entailed 1",
}
"""What is plain without data. Fitting starts from these weights, and keeps their signs."""
Row = tuple[Signs, float, float]
"""Signs, the label and its weight."""


@dataclass
class Example:
    text: str
    key: Key
    found: list[bool]
    commits: list[str]
    weight: float = 1
    question: str = ""
    """Empty for one that is in every fold."""

    def read(self) -> "Example":
        self.response = Response(self.text, self.key)
        self.committed: set[object] = {
            self.key.first[n] for n, found in enumerate(self.found) if found
        }
        mentions = [m for group in self.response.choices for m in group.members if m.part is None]
        for commit in self.commits:
            wanted = set(keys(name_of(commit)))
            if not any(m.part is not None for m in self.key.mentions(name_of(commit))):
                overlaps = {m.key: _overlap(wanted, {t.key for t in m.tokens}) for m in mentions}
                self.committed |= {
                    name
                    for name, share in overlaps.items()
                    if share == max(overlaps.values()) > 0.3
                }
        return self


def _overlap(one: set[Any], other: set[Any] | frozenset[Any]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def labelled(
    row: dict[str, Any], gold: Gold, weight: float = 1, generated: bool = False
) -> Example:
    """The grader of the row may have split the gold otherwise."""
    key, verdicts = key_for(gold, gold.question), row.get("grader", row)
    parts = verdicts["parts"]
    found = [
        parts[max(parts, key=lambda p: _overlap(set(keys(p)), set(keys(part.claim))))]
        for part in key.parts
    ]
    commits = [*verdicts["excessive"], *row.get("commits", ())]
    return Example(
        row["answer"], key, found, commits, weight, "" if generated else question_id(gold.question)
    )


def long_answers(files: Sequence[Path]) -> Iterator[Example]:
    folder = obtain(DeepSearchQA.data, cache_root(None), Warnings())
    golds = read_gold("deepsearchqa", cache_root(None), Warnings())
    for path in (folder / FILE, *files):
        for row in map(json.loads, path.read_text().splitlines()):
            if str(row["id"]) not in SET_ASIDE:
                yield labelled(row, golds[str(row["id"])], weight=1 if path in files else 2)
    for row in examples(each=8):
        gold = Gold(question=row["problem"], answer=row["gold"], answer_type=row["answer_type"])
        yield labelled(row, gold, weight=0.4, generated=True)


def short_answers() -> Iterator[Example]:
    folders = {name: obtain(name, cache_root(None), Warnings()) for name in ("nq301", "evouna")}
    sample = (a for a in evouna(folders["evouna"], Warnings()) if int(a.topic) % EVOUNA_STEP == 0)
    distinct = {(a.question, a.answer): a for a in (*nq301(folders["nq301"], Warnings()), *sample)}
    for a in (a for a in distinct.values() if a.answer):
        gold = Gold(question=a.question, answer=a.aliases[0], parts=(a.aliases,), aliased=True)
        yield Example(
            a.answer, key_for(gold, a.question), [a.correct], [], 1, question_id(a.question)
        )


def _matrix(signs: Sequence[Signs]) -> tuple[csr_matrix, list[str]]:
    names = {name: n for n, name in enumerate(sorted({name for row in signs for name in row}))}
    cells = [
        (float(value), n, names[name]) for n, row in enumerate(signs) for name, value in row.items()
    ]
    values, rows, columns = zip(*cells, strict=True)
    return csr_matrix((values, (rows, columns)), (len(signs), len(names))), list(names)


def _fitted(loss: Any, names: list[str], model: str) -> dict[str, float]:
    given = (entry.strip().rpartition(" ") for entry in PRIORS.get(model, "").split(","))
    priors = {name: float(weight) for name, _, weight in given if name}
    prior, penalty = np.array([priors.get(name, 0) for name in names]), PENALTY[model]

    def penalised(weights: Any) -> tuple[float, Any]:
        value, slope = loss(weights)
        away = weights - prior
        return value + penalty * away @ away / 2, slope + penalty * away

    bounds = [(0 if weight > 0 else None, 0 if weight < 0 else None) for weight in prior]
    best = minimize(penalised, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    return priors | {
        name: round(float(weight), 2) for name, weight in zip(names, best, strict=True)
    }


def logistic(rows: Sequence[Row], model: str) -> dict[str, float]:
    matrix, names = _matrix([row[0] for row in rows])
    labels, weights = np.array([row[1:] for row in rows], float).T

    def loss(beta: Any) -> tuple[float, Any]:
        scores = matrix @ beta
        return weights @ (np.logaddexp(0, scores) - labels * scores), matrix.T @ (
            weights * (expit(scores) - labels)
        )

    return _fitted(loss, names, model)


def choice_of_group(answers: Sequence[Example]) -> dict[str, float]:
    """A conditional logit. Any group that comes closest to the commitments is a right choice."""
    signs, right, owners, weights = [], [], [], []
    for example in answers:
        groups = example.response.choices
        standing = [{m.key for m in group.members if not m.stance & WITHDRAWN} for group in groups]
        shares = [_overlap(example.committed, names) for names in standing]
        silent = not (example.commits or any(example.found))
        if silent or max(shares, default=0) > 0:
            signs += [*(group.signs for group in groups), example.response.no_answer]
            right += [*(not silent and share == max(shares) for share in shares), silent]
            owners += [len(weights)] * (len(groups) + 1)
            weights.append(example.weight)
    (matrix, names), weight, owner = _matrix(signs), np.array(weights), np.array(owners)

    def loss(beta: Any) -> tuple[float, Any]:
        odds = np.exp(np.clip(matrix @ beta, -60, 60))
        total, good = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = weight[owner] * odds * (1 / total[owner] - right / good[owner])
        return weight @ np.log(total / good), matrix.T @ slope

    return _fitted(loss, names, "group")


def fit_commitments(answers: Sequence[Example]) -> dict[str, Signs]:
    weights: dict[str, Signs] = {"group": choice_of_group(answers), "candidate": {}}
    rows = [
        (
            candidate.signs,
            candidate.mention.key in example.committed,
            example.weight * min(1, 12 / len(found)),
        )
        for example in answers
        for found in [example.response.candidates(weights)]
        for candidate in found
    ]
    return weights | {"candidate": logistic(rows, "candidate")}


def matches(
    answers: Iterable[Example], weights: dict[str, Signs], model: str | None
) -> dict[str, list[tuple[str, Row]]]:
    """By model, the rows to fit it to, each with its question."""
    rows: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    asked = []
    for example in answers:
        grader = Grader(example.text, example.key, weights)
        for c in grader.candidates:
            if c.mention.part is not None and c.chance > 0.5:
                row = signs_of_a_mention(c, example.key), example.found[c.mention.part], 1
                rows["mention"].append((example.question, row))
        for pair, question in zip(grader.pairs, grader.questions(), strict=True):
            rows["words"].append((example.question, (pair.signs, example.found[pair.part], 1)))
            asked.append((example, pair, task_for(question, example.key.question)))
    outcomes = make_engine(model, {}).answer([task for _, _, task in asked])
    for (example, pair, task), (verdict,) in zip(asked, outcomes, strict=True):
        row = with_entailment(pair, verdict.grade(task.rubric)), example.found[pair.part], 1
        rows["meaning"].append((example.question, row))
    return rows


def main(files: Sequence[Path], model: str | None = None) -> None:
    long, short = [example.read() for example in long_answers(files)], list(short_answers())
    general = fit_commitments(long)
    rows = matches([*(e for e in long if e.question), *short], general, model)
    questions = sorted({example.question for example in (*long, *short)} - {""})

    def fit(held_out: set[str]) -> dict[str, Signs]:
        weights = (
            fit_commitments([e for e in long if e.question not in held_out])
            if held_out
            else general
        )
        kept = {
            name: [row for q, row in found if q not in held_out] for name, found in rows.items()
        }
        return weights | {name: logistic(found, name) for name, found in kept.items()}

    folds = [questions[start::FOLDS] for start in range(FOLDS)]
    lines = (json.dumps({"held_out": " ".join(fold), "weights": fit(set(fold))}) for fold in folds)
    text = (
        f'{{"all": {json.dumps(fit(set()), indent=1)},\n"folds": [\n' + ",\n".join(lines) + "\n]}\n"
    )
    Path(set_answer.__file__).with_name("weights.json").write_text(text)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
