"""An answer's sentences and what they cite, in the forms of all TREC tracks."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from nuggetjudge.data.io.fields import DOCID, Names, Row, is_missing, unpacked
from nuggetjudge.data.references.passages import parse_passage
from nuggetjudge.records.inputs import MARKED_UNJUDGED, Citation, Passage, Sentence
from nuggetjudge.text.urls import is_url

CITATIONS: Names = ("citations", "citation", "cites", "references", "sources", "docids")
REFERENCES: Names = ("references",)
_SENTENCE: Names = ("text", "sentence")
_REFERENCE: Names = ("reference", *DOCID, "url")
_NUMBER: Names = ("number", "index", "n", "citation_id", "id")
_SUPPORT = {"2": "full", "1": "partial", "0": "none", "-1": MARKED_UNJUDGED}
_SUPPORT |= {"fs": "full", "ps": "partial", "ns": "none"}


def parse_sentences(row: Row, key: str) -> tuple[Sentence, ...]:
    rows = row.children((key,), text_as="text")
    cited = [_cited(sentence) for sentence in rows]
    references = _reference_ids(row)
    # RAGTIME and DRAGUN reports cite by id, and need not list their references.
    is_report = key.casefold() == "responses"
    listed = set(references) if references or (row.key(REFERENCES) and not is_report) else None
    values = [value for entries in cited for value in entries]
    by_position = listed is not None and _numbers_are_positions(values, references)

    def resolve(sentence: Row, value: Any) -> Citation:
        label = None
        if isinstance(value, Mapping):
            entry = sentence.child(value, "citations")
            docid, label = entry.id(_REFERENCE), entry.choice(("support",), _SUPPORT)
        else:
            docid = sentence.as_id(value, "citations")
            numeral = bool(references) and docid not in (listed or ()) and docid.isdecimal()
            if by_position and (isinstance(value, Real) or numeral):
                if docid.isdecimal() and len(docid) < 9 and int(docid) < len(references):
                    return Citation(docid=references[int(docid)])
                return Citation(docid=f"[{docid}]", dangling=True)
        dangling = listed is not None and docid not in listed
        return Citation(docid=docid, dangling=dangling, label=label)

    sentences = []
    for sentence, entries in zip(rows, cited, strict=True):
        sentence.require(_SENTENCE)
        distinct: dict[str, Citation] = {}
        for value in entries:
            citation = resolve(sentence, value)
            distinct.setdefault(citation.docid, citation)
        sentences.append(Sentence(text=sentence.text(_SENTENCE), citations=(*distinct.values(),)))
    return tuple(sentences)


def _cited(sentence: Row) -> list[Any]:
    """What a sentence cites, strongest first."""
    value = unpacked(sentence.get(CITATIONS))
    if not isinstance(value, Mapping):
        return sentence.entries(CITATIONS)
    if not all(isinstance(number, Real) and not is_missing(number) for number in value.values()):
        raise sentence.error("citations", "a confidence is not a number", "Map each id to a number")
    return [str(docid) for docid in sorted(value, key=lambda docid: -value[docid])]


def _numbers_are_positions(values: list[Any], references: list[str]) -> bool:
    """They are, unless they cannot all be positions and can all be ids."""
    numbers = [value for value in values if isinstance(value, int | float)]
    all_ids = {str(number).removesuffix(".0") for number in numbers} <= set(references)
    return all(0 <= number < len(references) for number in numbers) or not all_ids


def _reference_ids(row: Row) -> list[str]:
    return [
        row.child(value, f"references[{index}]").id(_REFERENCE)
        if isinstance(value, Mapping)
        else row.as_id(value, f"references[{index}]")
        for index, value in enumerate(row.entries(REFERENCES))
    ]


def quoted_passages(row: Row) -> dict[str, Passage]:
    """Text that the run gives for its sources, next to its references or inside them."""
    passages = []
    for name in (*REFERENCES, "sources", "citations", "segments", "documents", "passages"):
        given = unpacked(row.get((name,)))
        if isinstance(given, Mapping):
            passages += [
                parse_passage(row.child(value, f"{name}.{key}", "text"), row.as_id(key, name))
                for key, value in given.items()
                if value is not None and not _is_address(value)
            ]
        elif isinstance(given, list):
            entries = [row.child(value, name) for value in given if isinstance(value, Mapping)]
            passages += [_quoted(entry) for entry in entries if entry.get(_REFERENCE) is not None]
    found = {passage.docid: passage for passage in passages if passage.text}
    numbered = (p for p in found.values() if _is_number(p.docid) and p.url)
    return {p.url: p.model_copy(update={"docid": p.url}) for p in numbered} | found


def _quoted(entry: Row) -> Passage:
    passage = parse_passage(entry, entry.id(_REFERENCE))
    if passage.text or not isinstance(entry.get(("snippet",)), str):
        return passage
    return passage.model_copy(update={"text": entry.text(("snippet",))})


def _is_address(value: object) -> bool:
    return isinstance(value, str) and is_url(value) and len(value.split()) == 1


def _is_number(name: str) -> bool:
    """It numbers a list, and is too short for a collection's id."""
    return name.isdecimal() and len(name) < 4


def listed_sources(row: Row) -> tuple[str, ...]:
    """The sources listed with running text, as "[2] source" where they have their own numbers.

    Other uses of these common names are left alone.
    """
    entries = unpacked(row.get(CITATIONS))
    if isinstance(entries, Mapping):
        urls = {k: v.get("url") if isinstance(v, Mapping) else v for k, v in entries.items()}
        numbered = {str(key).strip("[]"): url for key, url in urls.items()}
        fits = all(_is_number(key) and _is_address(url) for key, url in numbered.items())
        return tuple(f"[{key}] {url}" for key, url in numbered.items()) if fits else ()
    if not isinstance(entries, list):
        return ()
    sources = []
    for value in entries:
        number = ""
        if isinstance(value, Mapping):
            entry = row.child(value, "references")
            names = (_REFERENCE, ("url", "link", "title"))
            value = next((found for found in map(entry.get, names) if found is not None), None)
            number = str(entry.get(_NUMBER))
            if str(value) == number and _is_number(number):
                value = entry.get(("url", "link")) or value
        if value is not None and (not isinstance(value, str | Real) or isinstance(value, bool)):
            return ()
        source = row.as_text(value, "references").removesuffix(".0")
        sources.append(f"[{number}] {source}" if source and _is_number(number) else source)
    return tuple(sources) if any(sources) else ()
