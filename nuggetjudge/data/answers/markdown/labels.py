"""Tell a label from a statement, and know the labels that stand over sources."""

import re

_SOURCE_WORDS = (
    r"sources?|references?|citations?|bibliography|works cited|(?:foot|end)notes?|refs?"
    r"|further reading|literature cited|quellen?(?:verzeichnis|angaben)?|literatur(?:verzeichnis)?"
    r"|einzelnachweise|belege|fußnoten"
    r"|r[ée]f[ée]rences?|referenzen|bibliograph?[ií][ea]|fuentes?|refer[eê]ncias|font[ei]s?"
    r"|riferimenti|bronnen|källor|kilder|lähteet|źródła|zdroje|kaynak(?:lar|ça)|sumber|referensi"
    r"|источники?|(?:список )?литератур[аы]|джерела|πηγές|(?:ال)?(?:مراجع|مصادر)|منابع|מקורות"
    r"|संदर्भ|स्रोत|tài liệu tham khảo|nguồn|참고 ?(?:문헌|자료)|출처|出典"
    r"|(?:主要|核心|关键|部分)?(?:[参參]考|引用|[资資]料|[数數][据據]|信息)?"
    r"(?:文[献獻]|[资資]料|[来來]源|链接|[参參]考|引用|出[处處])(?:列表|清单|汇总|一览)?"
)
_FILLERS = (
    r"key|main|primary|selected|cited|used|consulted|list|of|and|additional|full|all|links?"
    r"|notes?|data|web|numbered|the|resources|[与和及]"
)
_TITLE = re.compile(
    rf"(?:(?:{_FILLERS}) ?)*(?:{_SOURCE_WORDS})(?: ?(?:{_FILLERS}|{_SOURCE_WORDS}))*"
)
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|</?\w+>|^\W*(?:[ivx]+\.|[一二三四五六七八九十]+、|附录)")
POINTER = rf"(?i:see(?: also)?|cf\.|e\.g\.,?|via|link|url|[参详]?见|{_SOURCE_WORDS})"
"""A word that only points at a citation."""

_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)+\1[:：]?")
_VERB = re.compile(
    r"(?<=\S )(?:is|are|was|were|has|have|had|will|can(?:not)?|does|did|must|rose|fell|grew|won"
    r"|lost|beats?|became|made|took|led|hits?|(?:remain|outperform|exceed|reduce|improve|dominate"
    r"|prevent|cure|raise|lower|boost|become|make|reache|double|kill|lead|drive|cause|cut|grow"
    r"|increase|show|fall|rise)s(?! (?:of|and|for)\b)|[a-z]{2,}[a-df-z]ed"
    r"(?= (?:\d|by|to|in|the|a|from)\b)"
    r"|[a-z]{3,}ed(?= \W?\d))\b(?= \S)"
    r"|(?<=[a-z]s )(?:(?:come|make|cause|cure|prevent|kill|reduce|improve|raise|lower|boost|contain"
    r"|happen|occur|follow|produce|protect|help|need|require|lead|grow|eat|live|exceed|remain)"
    r" (?!(?:of|and|for)\b)\S)"
    r"|(?<=\S )(?!(?:across|versus|plus|towards|besides)\b)[a-z]{3,}s (?:the|an?) \S"
    r"|\d ?[%％]|(?<=..)(?:是|已|达到|超过|成为|导致|增长了|下降了|高于|低于)(?=[^否的]..)",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"^\W*(?:\d\W*)*(?:what|why|how|who|when|where|which)\b|[?？]$", re.IGNORECASE
)


def names_sources(text: str) -> bool:
    if len(text) > 80 or re.search(r"[\[【]\^?\d", text):
        return False
    words = re.sub(
        r"[\s\d_!-@\[-`：、（）【】—–\U0001f300-\U0001faff]+", " ", _ASIDE.sub("", text.lower())
    )
    return bool(_TITLE.fullmatch(words.strip()))


def states_fact(text: str) -> bool:
    """By its verb or its figure. Knows English and Chinese, and elsewhere goes by the stop."""
    stopped = text.endswith((".", "。")) and len(text) > 20
    return not _QUESTION.search(text[:200]) and bool(stopped or _VERB.search(text[:300]))


def looks_like_label(written: str) -> bool:
    """A line in bold, or a few words before a colon, which writers use for headings."""
    words = written.strip("*_ ")
    short = len(words.split()) <= 4 and len(words) <= (40 if words.isascii() else 14)
    bold = len(words) < 150 and _BOLD.fullmatch(written) and not words.endswith((".", "。", "!"))
    return bool(bold or (short and words.endswith((":", "：")))) and not states_fact(words)
