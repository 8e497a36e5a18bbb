"""The other ways to write a gold part, and the neighbours that make a match another name."""

import re
from collections.abc import Sequence

from nuggetjudge.engines.matching.tokens import Token, keys, tokens

Keys = tuple[str, ...]
_ALIASES = """United States=United States of America=USA=US;
    United Kingdom=UK=Great Britain=Britain;
    United Arab Emirates=UAE; Czechia=Czech Republic; Turkey=Türkiye; Myanmar=Burma;
    South Korea=Republic of Korea; Russia=Russian Federation; Netherlands=Holland;
    Ivory Coast=Côte d'Ivoire; Eswatini=Swaziland; Vietnam=Viet Nam; East Timor=Timor-Leste;
    Cape Verde=Cabo Verde; Soviet Union=USSR; European Union=EU; United Nations=UN;
    DRC=DR Congo=Democratic Republic of the Congo; New Zealand=NZ; Los Angeles=LA;
    District of Columbia=DC=Washington DC; New York City=NYC; World War II=WWII=Second World War;
    World War I=WWI=First World War=World War 1; China=People's Republic of China"""
_STATES = """AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,
    DE Delaware,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,
    KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,
    MS Mississippi,MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,
    NM New Mexico,NY New York,NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,
    PA Pennsylvania,RI Rhode Island,SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,
    VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming"""
_GROUPS = [group.split("=") for group in _ALIASES.split(";")]
_GROUPS += [entry.split(maxsplit=1) for entry in _STATES.split(",")]
_SAME: dict[Keys, list[str]] = {}
for _group in _GROUPS:
    for _name in _group:
        _SAME.setdefault(keys(_name), []).extend(name.strip() for name in _group)

_KINDS = frozenset(
    keys("county parish province region district borough river inc ltd llc plc corp company jr")
)
"""Words that a name may have or lack at its end."""
MODIFIERS = frozenset(
    keys(
        """new north south east west northern southern eastern western central upper lower great
        greater little equatorial papua american british french dutch democratic inner outer baja
        saint san santa fort mount port lake non anti ex former vice deputy"""
    )
)
_POLITIES = frozenset(keys("state republic kingdom city town province county commonwealth island"))
_TITLES = frozenset(keys("sir dr mr mrs ms president king queen saint lord dame general professor"))


def spellings(part: str) -> list[str]:
    """Shorter and other forms. One in capitals alone is an abbreviation, and must be written so."""
    bare = re.sub(r"\s*\([^()]*\)", "", part).strip(" .") or part
    forms = [bare, *re.findall(r"\(([A-Z]{2,6})\)", part), *_SAME.get(keys(bare), ())]
    if bare.isupper():
        forms += re.findall(r"\(([^()]{8,})\)", part)
    found = tokens(bare)
    words = [bare[token.start : token.end] for token in found]
    if len(found) > 1 and not any(token.numeric for token in found):
        if found[-1].key in _KINDS:
            forms.append(bare[: found[-1].start])
        if found[0].key in _TITLES and len(found) > 2:
            forms.append(bare[found[1].start :])
        if len(initials := "".join(word[0] for word in words if word[0].isupper())) > 2:
            forms.append(initials)
        if len(found) > 2 and found[0].capital and all(_is_initial(w) for w in words[1:-1]):
            forms.append(f"{words[0]} {words[-1]}")
    if len(quoted := re.findall(r'["“]([^"”]+)["”]', bare)) == 1 and bare[0] in '"“':
        forms += quoted
    return forms


def _is_initial(word: str) -> bool:
    return word.isupper() and (len(word) == 1 or "." in word)


def is_part_of_a_longer_name(text: str, found: Sequence[Token], first: int, last: int) -> bool:
    """Whether tokens `first` to `last` are like the Guinea of New Guinea or of Guinea-Bissau."""
    start, end = found[first], found[last]
    if last + 1 < len(found) and not (after := found[last + 1]).date and not end.date:
        gap = text[end.end : after.start]
        named = end.capital or (end.numeric and first < last)
        if not gap and after.numeric and len(end.key) > 3:
            return False  # A footnote's number.
        if gap in ("-", "") and (after.capital or after.numeric or not gap) and named:
            return True
        if gap == " " and named and after.key not in _KINDS and after.key not in ("i", "and", "or"):
            if after.key in ("university", "college") and (end.key,) not in _SAME:
                return False
            code = after.numeric and not re.fullmatch(r"(1[5-9]|20)\d\d|.*\..*|\d{5,}", after.key)
            if after.capital or (
                code and not re.match(r"[\d.,]*[ ]?[%a-z]", text[after.end : after.end + 9])
            ):
                return True
    if first == 0 or start.date:
        return False
    before = found[first - 1]
    gap = text[before.end : start.start]
    if start.numeric:
        return gap in ("", "-") and before.capital
    if gap in (" ", "-", ". ") and before.key in MODIFIERS and before.key != start.key:
        return before.capital or not start.capital or gap == "-"
    if gap == "-" and before.capital:
        return True
    if before.key == "of" and first > 1 and (owner := found[first - 2]).capital:
        modified = first > 2 and found[first - 3].key == "democratic"
        return (
            start.capital and owner.start > 0 and (owner.key not in _POLITIES or modified)
        ) or owner.key == "university"
    return False
