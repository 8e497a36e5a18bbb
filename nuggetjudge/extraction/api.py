"""`extract`, as Python and the command line both call it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from nuggetjudge.data.io.writing import check_writable, write_files
from nuggetjudge.data.output import read_json
from nuggetjudge.data.references.nugget_files import nugget_file
from nuggetjudge.data.references.qrels import read_qrels
from nuggetjudge.data.references.topics import read_topics
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.extraction import sources
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.topics import check_model, estimate_topics, extract_topics
from nuggetjudge.options.extract import ExtractOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.extraction import FORMAT_VERSION, Extraction, TopicNuggets
from nuggetjudge.records.tasks import Usage
from nuggetjudge.results.folder import check_output
from nuggetjudge.text.language import seems_english


@public(ExtractOptions)
def extract(options: ExtractOptions) -> Extraction:
    """Make nuggets from `passages`, from `reference` answers, or from a `pool` of runs.

    With `search`, `passages` is a corpus in which the model looks for each of the `topics`. `out`
    is JSON Lines unless its name ends in .json, .csv, .tsv or .xlsx.
    """
    warnings = Warnings()
    target = _checked_target(options)
    engine = make_engine(options.model, options)
    materials, corpus = _read(options, warnings)
    cap = options.max_nuggets
    if options.dry_run:
        usage = estimate_topics(materials, engine, cap, corpus) if engine.llm else Usage()
        warnings.add("The estimate is of each topic's first call; later ones depend on its reply.")
        return Extraction(model=engine.name, topics={}, usage=usage, warnings=tuple(warnings))
    extracted = extract_topics(materials, engine, options, cap, corpus, options.max_steps)
    _warn(extracted, engine.llm, warnings)
    usage = engine.usage if engine.llm else Usage()
    result = Extraction(model=engine.name, topics=extracted, usage=usage, warnings=tuple(warnings))
    if result.complete and not any(topic.nuggets for topic in extracted.values()):
        raise InputError("no topic has a nugget, so nothing is written", fix="See the warnings")
    return _write(result, target, options.kind == "rubric", options.overwrite) if target else result


def _checked_target(options: ExtractOptions) -> Path | None:
    """Refuse bad usage before anything is read or spent."""
    check_model(options.model)
    given = [options.passages, options.reference, options.pool]
    if sum(source is not None for source in given) != 1:
        raise InputError("give one source of nuggets", fix="One of --passages, --reference, --pool")
    if options.search and (
        options.passages is None or options.topics is None or options.qrels is not None
    ):
        raise InputError("--search takes a corpus as --passages, and --topics, and no --qrels")
    if options.out is None or options.dry_run:
        return None
    target = Path(options.out).expanduser()
    check_output(target.parent, [target.name], [*given, options.topics, options.qrels])
    _check_replaceable(target, options.overwrite)
    return target


def _read(
    options: ExtractOptions, warnings: Warnings
) -> tuple[dict[str, sources.Material], Corpus | None]:
    listed = None if options.topics is None else read_topics(options.topics, warnings)
    queries = None if listed is None else {name: topic.query for name, topic in listed.items()}
    cache, found = cache_root(options.cache_dir), {}
    if options.reference is not None:
        found = sources.from_answers(options.reference, False, warnings)
    elif options.pool is not None:
        found = sources.from_answers(options.pool, True, warnings)
        if any(len(material.passages) > options.max_nuggets for material in found.values()):
            warnings.add(
                "The pool has more runs than a topic has nuggets, so only some give to each topic. "
                "For an even draw, raise --max-nuggets to the number of runs."
            )
    elif options.passages is not None and options.search:
        return _with_queries({}, queries), Corpus(options.passages, warnings, cache)
    elif options.passages is not None:
        grades = {} if options.qrels is None else read_qrels(options.qrels, warnings)
        relevance = sources.Relevance(grades, options.min_grade, options.ungraded == "keep")
        found = sources.from_passages(options.passages, queries, relevance, warnings, cache)
    return _with_queries(found, queries), None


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
    for name, topic in topics.items():
        if topic.problem:
            problems[topic.problem].append(name)
    for problem, names in problems.items():
        warnings.add(f"No nuggets for {count(len(names), 'topic')} ({some(names)}): {problem}.")
    texts = (" ".join(nugget.text for nugget in topic.nuggets) for topic in topics.values())
    if not by_llm and not all(map(seems_english, texts)):
        warnings.add("Some text seems not to be English, so its sentences are hardly shortened.")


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
    if not any(topic.nuggets for topic in result.topics.values()):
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
            topic.failed and name in earlier and earlier[name].nuggets
            for name, topic in result.topics.items()
        )
    return True
