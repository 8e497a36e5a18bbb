"""Rate a source by the user's policy, else by published ratings, else by its kind."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from nuggetjudge.data.io.rows import Source
from nuggetjudge.judges.credibility.address import Address, address, unwrapped
from nuggetjudge.judges.credibility.kinds import Kind, kind_of, named_site, rules_hash
from nuggetjudge.judges.credibility.policy import Policy, read_policy
from nuggetjudge.judges.credibility.published import Listed, Lists, load_lists, look_up
from nuggetjudge.records.base import digest
from nuggetjudge.records.credibility import KIND, LOW_BELOW, POLICY, Rating
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.text.urls import is_url

_GEMINI_REDIRECT = "https://vertexaisearch.cloud.google.com/"
_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)+")
_UNKNOWN = "no policy, published rating or rule covers the source"


@dataclass(frozen=True)
class Cited:
    """All that a rating depends on."""

    docid: str
    url: str
    domain: str = ""
    """Where one of Gemini's redirects leads, as its title says."""

    @classmethod
    def by(cls, answer: Answer, docid: str, inputs: Inputs) -> "Cited":
        url = inputs.url(answer, docid)
        if not url.startswith(_GEMINI_REDIRECT):
            return cls(docid, url)
        own = answer.passages.get(docid)
        title = answer.titles.get(docid) or (own.title if own else "")
        return cls(docid, url, title if _DOMAIN.fullmatch(title) else "")

    @property
    def key(self) -> str:
        """In `Inputs.ratings`. It holds all fields, so that no run can change another's rating."""
        return "\t".join(filter(None, dict.fromkeys([self.docid, self.url, self.domain])))


@dataclass(frozen=True)
class Rater:
    policy: Policy = field(default_factory=Policy)
    lists: Lists = field(default_factory=dict)

    def rate(self, cited: Cited, final_url: str = "") -> Rating:
        start = address(unwrapped(cited.domain or cited.url))
        end = address(unwrapped(final_url)) or start
        if end and start and start.host == "doi.org" and not named_site(end):
            end = start  # An unknown journal's site says less than its DOI does.
        name = cited.url or cited.docid.partition("#")[0]
        unrated = Rating(source=end.source if end else name, site=end.site if end else name)
        entries = (
            None if is_url(cited.docid) else self.policy.for_id(cited.docid),
            *(self.policy.for_address(place) for place in (end, start) if place),
            self.policy.default,
        )
        if entry := next(filter(None, entries), None):
            reason = f"your policy for {entry.written}" + (entry.reason and f": {entry.reason}")
            found: dict[str, object] = {"value": entry.value, "rater": POLICY, "reason": reason}
        elif end:
            found = self._by_address(end)
        else:
            found = {"reason": "the source has no usable URL, and no policy covers its id"}
        return unrated.model_copy(update=found)

    def _by_address(self, place: Address) -> dict[str, object]:
        kind = kind_of(place)
        listed = look_up(self.lists, place, kind)
        if kind and kind.open:
            listed = [entry for entry in listed if _reaches_user(entry, place, kind)]
        # The lists rank news sites, and misplace the rest. There only their warnings count.
        if kind and kind.not_news and listed and fmean(e.value for e in listed) >= LOW_BELOW:
            listed = []
        if listed:
            return {
                "value": round(fmean(entry.value for entry in listed), 3),
                "rater": "+".join(entry.by for entry in listed),
                "reason": "; ".join(f"{e.by} gives {e.place} {e.value:.2f}" for e in listed),
            }
        if kind and kind.value is not None:
            return {"value": kind.value, "rater": KIND, "reason": f"{place.host}: {kind.about}"}
        return {"reason": f"{kind.about}; --fetch follows redirects" if kind else _UNKNOWN}


def _reaches_user(entry: Listed, place: Address, kind: Kind) -> bool:
    """A platform's standing does not pass to its users, but an entry for one user counts."""
    if (platform := named_site(place)) in kind.sites.split():
        return len(entry.place) > len(platform or "")
    return place.hosted or entry.value < (kind.value or 0)


def rate_sources(
    inputs: Inputs, policy: Source | None, published: bool, cache_root: Path, warnings: Warnings
) -> Inputs:
    """The inputs with a rating, or the reason for none, of all that the answers cite."""
    sources = {
        Cited.by(answer, docid, inputs)
        for answer in inputs.answers
        for docid in {citation.docid for citation in answer.citations if not citation.dangling}
    }
    # A benchmark's judges run whatever a submission cites.
    linked = inputs.limits is not None or any(cited.url for cited in sources)
    if policy is None and not linked:
        return inputs
    rater = Rater(
        Policy() if policy is None else read_policy(policy, warnings),
        load_lists(cache_root, warnings) if published and linked else {},
    )
    final = {url: page.final_url for url, page in inputs.pages.items()}
    ratings = {cited.key: rater.rate(cited, final.get(cited.url, "")) for cited in sources}
    covered = any(rating.rater == POLICY for rating in ratings.values())
    if policy is not None and not covered:
        warnings.add("credibility: the source policy covers none of the cited sources.")
    if not linked and not covered:
        return inputs
    hashed = digest([rules_hash(), rater.policy.hash, rater.lists])
    return inputs.model_copy(update={"ratings": ratings, "ratings_hash": hashed})
