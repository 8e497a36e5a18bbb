"""The sources that are given apart from a text, and the numbers by which it cites them."""

import re
from collections.abc import Sequence

from nuggetjudge.data.answers.markdown.links import links_in
from nuggetjudge.text.urls import is_url

_LABELLED = re.compile(r"\[(\d{1,12})\]:? *(\S.*)", re.DOTALL)
_CODE = re.compile(r"(?<!`)(`{1,3}+)[^`]++\1")
_ZERO = re.compile(r"(?:(?<![\w\]])|(?<=\w{4}))\[0\](?! ?=)")
_NUMBER = re.compile(r"(?<!\d)\d{1,12}+(?=\]|[,;] ?\d{1,12}+[,;\]])")


def label_and_id(source: str) -> tuple[str, str]:
    """Of an id, an address or an entry such as "[2] Title: address"."""
    label = source if source.isdecimal() else ""
    if match := _LABELLED.fullmatch(source):
        label, source = match.groups()
    spelled_out = not is_url(source) and "://" in source and " " in source
    urls = (link.url for link in links_in(source) if is_url(link.url)) if spelled_out else iter(())
    return label, next(urls, source)


def by_number(listed: Sequence[str], text: str) -> dict[str, str]:
    """By the sources' own numbers, unless more of the markers fit their places in the list."""
    if not listed:
        return {}
    prose, pairs = _CODE.sub("", text), [*map(label_and_id, listed)]
    first = 0 if _ZERO.search(prose) else 1
    places = {str(number): docid for number, (_, docid) in enumerate(pairs, first) if docid}
    if not all(label for label, docid in pairs if docid):
        return places
    labelled, used = {label: docid for label, docid in pairs if docid}, set(_NUMBER.findall(prose))
    return labelled if len(used & labelled.keys()) >= len(used & places.keys()) else places
