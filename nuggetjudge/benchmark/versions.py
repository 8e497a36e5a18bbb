"""Check that this release can judge as a benchmark says, and name what was corrected since."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.results.signature import Signature


def version_of(signature: Signature, judge: Judge) -> str:
    """The part of a signature that a release can change."""
    in_the_file = (
        "topics",
        "unjudged",
        "benchmark",
        *(() if judge.ships_references else ("refs",)),
    )
    fields = (f"{k}={v}" for k, v in signature.fields.items() if k not in in_the_file)
    return "|".join(fields).replace("+fetched", "")


def check_judges(benchmark: Benchmark, judges: Sequence[Judge]) -> None:
    """What the file alone shows to be wrong."""
    has_texts = benchmark.options.get("fetch") or "passages" in benchmark.references
    for judge in judges:
        if judge.reference == "passages" and not has_texts:
            problem = f"{judge.name} needs passages or fetch, since a run's own text is ignored"
            raise InputError(problem, where="the benchmark")
        if judge.trusts == "run":
            problem = f"{judge.name} reads a run's own texts, which a benchmark ignores"
            raise InputError(problem, where="the benchmark")
    limited = {measure.limited_by for judge in judges for measure in judge.measures}
    if idle := benchmark.limits.model_dump(exclude_none=True).keys() - {"max_words", *limited}:
        problem = "min_support and max_copied need the judge support"
        raise InputError(problem, where="the benchmark", field=min(idle))


def check_primary(primary: str, judges: Sequence[Judge], inputs: Inputs) -> None:
    known = [measure.name for judge in judges for measure in judge.measures_for(inputs)]
    if primary not in known:
        close = get_close_matches(primary, known, 1)
        raise InputError(
            f"no judge gives the benchmark's primary measure '{primary}'",
            fix=f"Did you mean {close[0]}?" if close else f"Choose from {some(known, 30)}",
        )


def check_versions(
    benchmark: Benchmark,
    judges: Sequence[Judge],
    signatures: Mapping[str, Signature],
    inputs: Inputs,
    warnings: Warnings,
) -> None:
    for judge in judges:
        # A model that rejects the temperature shows that only once it is asked.
        pinned = benchmark.versions.get(judge.name, "").replace(
            "temperature=default", "temperature=0"
        )
        found = version_of(signatures[judge.name], judge)
        protocol = Signature.parse(f"|{pinned}").fields.get("protocol", "")
        assumed = 1 if benchmark.format_version == 1 else judge.protocol
        since = range((int(protocol) if protocol.isdecimal() else assumed) + 1, judge.protocol + 1)
        if since and all(later in judge.corrections for later in since):
            for later in since:
                _name_correction(f"{judge.name}: {judge.corrections[later]}", warnings)
        elif pinned and pinned != found:
            differing = {*pinned.split("|")} ^ {*found.split("|")}
            raise InputError(
                f"this release judges otherwise than the benchmark pins ({judge.name}: "
                f"{some(differing, 6)})",
                where=judge.origin,
                fix="Use the release that pinned it, or drop [versions] and score all runs again",
            )
    if benchmark.format_version == 1:
        for correction in sorted(survey(inputs).corrections):
            _name_correction(f"reading the runs: {correction}", warnings)
        if benchmark.limits.max_copied is not None:
            warnings.add(
                "This benchmark keeps the rule for copying that it was pinned with, runs of six "
                "words, which light edits defeat. Pin it again for the stricter rule."
            )


def _name_correction(correction: str, warnings: Warnings) -> None:
    warnings.add(
        f"A correction since this benchmark was pinned can move its scores "
        f"({correction.rstrip('.')}). Score earlier runs again before you compare them."
    )
