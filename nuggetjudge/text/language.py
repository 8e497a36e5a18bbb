"""Tell English from other languages, well enough to warn."""

import regex

from nuggetjudge.text.words import STOP_WORDS, words

_OTHER_SMALL_WORDS = frozenset(
    regex.findall(
        r"\w+",
        """der die das und ist nicht ein eine mit von den wird sind fur auf zu im
        le la les des est une et du dans que pour sur qui sont par pas
        el los las es del por una con para se y de en il di che della sono
        os da em um uma nao het een van zijn och att som det jest nie sie na dan yang bir ve""",
    )
)
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")


def seems_english(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    if len(_OTHER_SCRIPT.findall(text)) > letters / 4:
        return False
    found = words(text)
    other = sum(word in _OTHER_SMALL_WORDS for word in found)
    english = sum(word in STOP_WORDS and len(word) > 1 for word in found)
    if len(found) >= 8 and not english and not "".join(filter(str.isalpha, text)).isascii():
        return False
    return other < 2 or other <= english or other < len(found) / 8
