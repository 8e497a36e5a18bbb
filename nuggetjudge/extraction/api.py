"""`extract`, as Python and the command line both call it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, Unpack

from nuggetjudge.data.io.files import check_writable, write_files
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.output import read_json
from nuggetjudge.data.references.nugget_files import nugget_file
from nuggetjudge.data.references.qrels import read_qrels
from nuggetjudge.data.references.topics import read_topics
from nuggetjudge.engines import LOCAL, bare_engine, is_llm
from nuggetjudge.engines.options import Positive, SolverOptions
from nuggetjudge.extraction import sources
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.topics import (
    DEFAULT_CAP,
    DEFAULT_STEPS,
    check_model,
    extract_topics,
    llm_work,
)
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.extraction import FORMAT_VERSION, Extraction, TopicNuggets
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.ask import estimate
from nuggetjudge.scoring.calling import command
from nuggetjudge.text.language import seems_english


@command("extract")
def extract(
    *,
    passages: Source | None = None,
    reference: Source | None = None,
    pool: Source | None = None,
    topics: Source | None = None,
    qrels: Source | None = None,
    out: Path | str | None = None,
    model: str | None = None,
    kind: Literal["nuggets", "rubric"] = "nuggets",
    search: bool = False,
    max_steps: Positive = DEFAULT_STEPS,
    max_nuggets: Positive = DEFAULT_CAP,
    min_grade: int = 1,
    ungraded: Literal["keep", "drop"] = "keep",
    overwrite: bool = False,
    dry_run: bool = False,
    **options: Unpack[SolverOptions],
) -> Extraction:
    """Make nuggets from `passages`, from `reference` answers, or from a `pool` of runs.

    With `search`, `passages` is a corpus in which the model looks for each of the `topics`. `out`
    is JSON Lines unless its name ends in .json, .csv, .tsv or .xlsx.
    """
    warnings = Warnings()
    check_model(model)
    answers = pool if reference is None else reference
    if (passages is None) == (answers is None) or not (reference is None or pool is None):
        raise InputError("give one source of nuggets", fix="One of --passages, --reference, --pool")
    if search and (passages is None or topics is None or qrels is not None):
        raise InputError("--search takes a corpus as --passages, and --topics, and no --qrels")
    target = None if out is None or dry_run else Path(out).expanduser()
    if target:
        check_output(target.parent, [target.name], [passages, answers, topics, qrels])
        _check_replaceable(target, overwrite)
    llm = bare_engine(model, options) if is_llm(model, options) else None
    listed = None if topics is None else read_topics(topics, warnings)
    queries = None if listed is None else {name: topic.query for name, topic in listed.items()}
    corpus, found = None, dict[str, sources.Material]()
    if answers is not None:
        found = sources.from_answers(answers, pool is not None, warnings)
    elif passages is not None and search:
        corpus = Corpus(passages, warnings)
    elif passages is not None:
        grades = {} if qrels is None else read_qrels(qrels, warnings)
        relevance = sources.Relevance(grades, min_grade, ungraded == "keep")
        found = sources.from_passages(passages, queries, relevance, warnings)
    materials = _with_queries(found, queries)
    if dry_run:
        work = llm_work(materials, max_nuggets, corpus, max_steps)
        usage = estimate(work, llm) if llm else Usage()
        warnings.add("The estimate is of each topic's first call; later ones depend on its reply.")
        return Extraction(model=model or LOCAL, topics={}, usage=usage, warnings=tuple(warnings))
    extracted = extract_topics(materials, llm, options, max_nuggets, corpus, max_steps)
    _warn(extracted, bool(llm), warnings)
    result = Extraction(
        model=model or LOCAL,
        topics=extracted,
        usage=llm.usage if llm else Usage(),
        warnings=tuple(warnings),
    )
    if result.complete and not any(own.nuggets for own in extracted.values()):
        raise InputError("no topic has a nugget, so nothing is written", fix="See the warnings")
    return _write(result, target, kind == "rubric", overwrite) if target else result


def _with_queries(
    found: Mapping[str, sources.Material], queries: Mapping[str, str] | None
) -> dict[str, sources.Material]:
    materials = {name: found.get(name, sources.Material()) for name in sorted(queries or found)}
    for name, material in materials.items():
        material.query = (queries or {}).get(name) or material.query
    if unasked := [name for name, material in materials.items() if not material.query]:
        raise InputError(f"no question is known for {some(unasked)}", fix="Give it with --topics")
    return materials


def _warn(topics: Mapping[str, TopicNuggets], by_llm: bool, warnings: Warnings) -> None:
    problems = defaultdict(list)
    for name, own in topics.items():
        if own.problem:
            problems[own.problem].append(name)
    for problem, names in problems.items():
        warnings.add(f"No nuggets for {count(len(names), 'topic')} ({some(names)}): {problem}.")
    texts = (" ".join(nugget.text for nugget in own.nuggets) for own in topics.values())
    if not by_llm and not all(map(seems_english, texts)):
        warnings.add("Some text seems not to be English, which alone the local models know.")


def log_path(target: Path) -> Path:
    return target.with_name(f"{target.name}.log.json")


def _check_replaceable(target: Path, overwrite: bool) -> None:
    check_writable(target.parent)
    if target.is_dir():
        raise InputError("it is a folder", where=str(target), fix="Name a file, as nuggets.csv")
    if overwrite or not target.exists():
        return
    with suppress(InputError):
        earlier = read_json(log_path(target), Extraction, FORMAT_VERSION)
        if earlier.written == hashlib.sha256(target.read_bytes()).hexdigest():
            return
    problem = "it exists, and was edited or not written by extract"
    raise InputError(problem, where=str(target), fix="Choose another --out, or give --overwrite")


def _write(result: Extraction, target: Path, as_rubric: bool, overwrite: bool) -> Extraction:
    _check_replaceable(target, overwrite)  # Again: it may have been edited while the model worked.
    if not any(own.nuggets for own in result.topics.values()):
        return result
    if not result.complete and target.exists() and _would_lose_topics(result, target):
        return result
    content = nugget_file(target, result.topics, as_rubric)
    result = result.model_copy(update={"written": hashlib.sha256(content).hexdigest()})
    log = [result.model_dump_json(indent=1), "\n"]
    write_files(target.parent, {target.name: content, log_path(target).name: log})
    return result


def _would_lose_topics(result: Extraction, target: Path) -> bool:
    with suppress(InputError):
        earlier = read_json(log_path(target), Extraction, FORMAT_VERSION).topics
        return any(
            own.failed and n in earlier and earlier[n].nuggets for n, own in result.topics.items()
        )
    return True
