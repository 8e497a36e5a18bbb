"""Compare the ratings of sources with experts' labels, and with a rule on top-level domains."""

import re
import zlib
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean

from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.credibility.address import address
from nuggetjudge.judges.credibility.kinds import kind_by_suffix, named_site
from nuggetjudge.judges.credibility.published import LIN, Lists, load_lists, read_list
from nuggetjudge.judges.credibility.rating import Cited, Rater
from nuggetjudge.records.calibration import Published, RaterAgreement, Statistic
from nuggetjudge.records.tasks import Usage
from nuggetjudge.stats.resampling import Replicates

Rate = Callable[[str], float | None]
_UNRATED = 0.5
_BLOCKS = 200
"""Domains are resampled in random blocks, which keeps the resamples small."""


@dataclass(frozen=True)
class _Unit:
    topic: str
    urls: tuple[str, ...]
    human: float


def _by_top_level_domain(url: str) -> float | None:
    if not (place := address(url)):
        return None
    if kind_by_suffix(place):
        return 0.9
    return 0.7 if place.suffix.partition(".")[0] == "org" else None


def _ours(lists: Lists) -> Rate:
    rater = Rater(lists=lists)
    return cache(lambda url: rater.rate(Cited(url, url)).value)


def _names_a_site(unit: _Unit) -> bool:
    return any(named_site(place) for place in map(address, unit.urls) if place)


class _CredibilityStudy(Study):
    @abstractmethod
    def read(self) -> Iterator[_Unit]: ...

    def lists(self) -> Lists:
        return {}

    def load(self) -> Iterable[str]:
        if any(engine.llm for engine in self.setup.engines):
            self.warnings.add("This study reads no pages, so it asks no model.")
        self.units = self.setup.sampled(list(self.read()))
        return (unit.topic for unit in self.units)

    def estimate(self, engine: Engine) -> Usage:
        return Usage()

    def evaluate(self, engine: Engine) -> RaterAgreement:
        lists = self.lists()
        rate = _ours(lists)
        figures = self._figures(rate)
        gain = (self._agreement(rate, self.units) - self._of_baseline).statistic()
        unnamed = [unit for unit in self.units if not _names_a_site(unit)]
        figures["spearman_above_top_level_domain"] = gain
        figures["spearman_without_named_sites"] = self._agreement(rate, unnamed).statistic()
        verdict = "better than" if (gain.low or 0) > 0 else "not clearly better than"
        reading = (
            f"It orders {len(self.units):,} items {verdict} the top-level domain alone does. "
            f"An unrated source counts {_UNRATED}.",
        )
        name = "ratings and rules" if lists else "rules"
        return self.result(name, figures=figures, reading=reading)

    def baselines(self) -> dict[str, RaterAgreement]:
        figures = self._figures(_by_top_level_domain)
        return {"top_level_domain": self.result("top-level domain", figures=figures)}

    @cached_property
    def _of_baseline(self) -> Replicates:
        return self._agreement(_by_top_level_domain, self.units)

    def _figures(self, rate: Rate) -> dict[str, Statistic]:
        rated = [(unit.topic, rate(url) is not None) for unit in self.units for url in unit.urls]
        return {
            "spearman": self._agreement(rate, self.units).statistic(),
            "share_rated": self.resampler.mean(rated).statistic(),
        }

    def _agreement(self, rate: Rate, units: list[_Unit]) -> Replicates:
        points = []
        for unit in units:
            ours = fmean(_UNRATED if value is None else value for value in map(rate, unit.urls))
            points.append((unit.topic, round(ours, 9), unit.human))
        return self.resampler.correlation(points, ranks=True)


class ExpertQACredibility(_CredibilityStudy):
    """An expert gave one label to all the sources of a claim."""

    name = "credibility-expertqa"
    data = data_set("expertqa")

    def read(self) -> Iterator[_Unit]:
        labels = {"Reliable": 1.0, "Somewhat reliable": 0.5, "Not reliable at all": 0.0}
        path = self.folder / "expertqa_val_test_union.jsonl"
        rows = read_rows(path, Shape("questions", (("question",),)), self.warnings)
        for number, row in enumerate(rows):
            for answer in row.values[row.require(("answers",))].values():
                for claim in Row(answer, row.where).children(("claims",)):
                    links = (re.search(r"https?://\S+", e) for e in claim.entries(("evidence",)))
                    urls = tuple(dict.fromkeys(link[0] for link in links if link))
                    if urls and (label := claim.text(("reliability",))) in labels:
                        yield _Unit(str(number), urls, labels[label])

    def lists(self) -> Lists:
        return load_lists(self.setup.cache_root, self.warnings)

    def baselines(self) -> dict[str, RaterAgreement]:
        alone = self.result("rules", figures=self._figures(_ours({})))
        return {"rules": alone} | super().baselines()


class LinCredibility(_CredibilityStudy):
    """The published ratings are off, since Lin's are among them and the others overlap."""

    name = "credibility-lin"
    data = data_set(LIN)
    published = (
        Published(
            judge="LLMs",
            figures={"spearman": 0.50},
            source="arXiv 2304.00228",
            differs="it is another sample of news domains",
        ),
    )

    def read(self) -> Iterator[_Unit]:
        for domain, value in read_list(LIN, self.folder).items():
            yield _Unit(str(zlib.crc32(domain.encode()) % _BLOCKS), (f"https://{domain}",), value)
