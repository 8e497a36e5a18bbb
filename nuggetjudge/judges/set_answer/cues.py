"""English words that say how a response stands to what it names."""

import re


def _any(words: str) -> re.Pattern[str]:
    """Spaces count, and a line break stands between alternatives."""
    return re.compile(r"(?<!\w)(?:" + re.sub(r"\n *", "|", words) + r")(?!\w)", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NOT = r"(?:\w*n['’]t|not|cannot|never|no longer)"
_ANSWER = r"(?:(?:my|the) )?(?:\w+ )?answers?"

REJECTS = _any(
    rf"""(?:{_NOT}|fail(?:s|ed)? to) (?:\w+ ){{0,2}}?(?:qualif\w+|meet|met|match\w*|satisf\w+|fit
    count(?:ed)?|included?|correct|right|eligible|apply|belong|pass|make the|(?:the|an) answer)
    exclu(?:ded|sions?)|rul(?:ed?|ing) (?:\w+ ){{0,3}}?out|rejected|eliminated|disqualified|fails?
    failed|discarded|dropp(?:ed|ing) (?:out|because)|drops? out|omitted|(?:left|set) (?:\w+ )?(?:out
    off|aside)|ineligible|incorrect|f[ae]lls? (?:\w+ )?(?:short|outside)|near[ -]miss(?:es)?
    too (?:heavy|light|high|low|large|small|big|long|short|late|early|old|young|few|many|far|slow)
    neither (?:is|was|has|had|does|did|qualif\w+|meets?|met)|lost (?:out )?to|trail(?:s|ed)
    miss(?:es|ed)?|runners?[ -]up|close second|removed|❌|✗|✘"""
)
TRAILS = _any(
    r"""close(?:st|ly)?|second|third|next|follow(?:s|ed)?|behind|below|under|short|lower|less|fewer
    too \w+|lack\w*|narrowly|just|trail\w*|outside|borderline|(?<!none )others?|rest|remaining
    otherwise"""
)
"""Often said of what lost, and sometimes of the answer."""
NEGATED = re.compile(rf"(?:X|\b[A-Z]\w+)(?: (?:is|are|was|were|d[oi]\w*|ha\w+))? {_NOT}\b(?! only)")
"""A name, and then what is not so of it."""
DENIES = _any(rf"{_NOT}(?! only)|no|neither")
DECLINES = _any(
    rf"""(?:(?:ca|could|wo)n['’]t|cannot|(?:can|could|will) not) (?:\w+ ){{0,2}}?(?:answer|determine
    find|say|tell|give|provide|identify|confirm|verify|complete|access|produce|help|locate|retrieve
    name|offer|apply|choose|pick|rank|settle|decide|finish|establish|conclude|compute|calculate|list
    extract|reproduce|obtain|derive|perform|do|be \w+ed)|unable|{_NOT} (?:be |been )?able|whether
    (?:impossible|hard|difficult) to (?:tell|say|know|determine|confirm)|found nothing
    I doubt|unlikely|I need to know
    (?:I|we) (?:do|did|have)(?:n['’]t| not) (?:\w+ly |yet )?(?:know|have|find|see|verified
    confirmed)
    not (?:sure|certain|clear|enough|possible|known|determinable|confirmed|verified)|insufficient
    un(?:known|clear|answerable|determined|confirmed|verified)|inconclusive|I['’]m (?:stuck|sorry)
    (?:that|it) depends|(?:do|does)(?:n['’]t| not) (?:say|state|mention|specify|contain
    provide (?:\w+ ){{0,2}}inf\w+)
    (?:is|are) not (?:stated|mentioned|specified|covered|provided|in the (?:\w+ )?(?:doc|cont)\w+)
    no (?:\w+ )?(?:idea|information|access|way|clue|mention|evidence|record|proof|indication)"""
)
TENTATIVE = _any(
    r"""(?:I(?: will|['’]ll| need to| am going to)|let me) (?:\w+ )?(?:search|look|check|verify
    fetch)
    my (?:first|initial) (?:guess|thought) was"""
)
"""What is named in a plan or a first guess is not yet an answer."""
REQUESTS = _any(
    r"""please|(?:if|can|could) you|tell me|send me|let me know|would (?:need|let me)|I['’]d need
    (?:once|when) (?:I|you) have|I (?:suggest|recommend)"""
)
NOTHING = _any(
    r"""(?:no|none|nothing|nobody|neither|not one|not a single|zero) [^.,]{0,80}?(?:qualif\w+|meets?
    met|match\w*|satisf\w+|fits?|fulfil\w*)|none(?! other)
    there (?:is|are|was|were)(?: no|n['’]t any| zero)
    empty (?:set|list)|^\W*(?:no \w+|(?:0|zero|nothing|nobody|neither)\W*$)"""
)
CONSIDERS = _any(
    r"""(?:I|we) (?:\w+ )?(?:considered|checked|examined|looked at|thought|reviewed|compared|started
    tried)|considered|checked|examined|reviewed|candidates?|initially|at first|first pass|pool"""
)
HEDGES = _any(r"might|may|could|possib\w+|perhaps|maybe|plausibl\w+|either|such as|if")
CONTRASTS = _any(
    r"""(?:not|(?:is|was|are|were)n['’]t)(?! only| just)|neither|nor|(?<!none other )than
    instead of|except|excluding|unlike|ahead of|behind
    against|defeat(?:s|ed|ing)|(?:chosen|preferred|selected) over|can(?:not|['’]t) be
    compared (?:with|to)|versus|vs\.
    beat(?:s|ing)?|(?:outrank|outperform|surpass)\w+|apart from
    (?:edg|beat)\w+ out
    (?:^|(?<=, ))(?:among|between|out of|of)(?! th[eo]se| them)(?= (?-i:[A-Z])| \w+(?:,| and ))"""
)
"""What follows is named for contrast."""
ASSUMES = _any(
    r"""assumed?|thought|expect(?:ed)?|guessed|(?:many|some|people|might|may) (?:think|believe|say)
    (?:often|commonly) \w+ed|at first|initially"""
)
"""Before a "but", it takes back what it names."""
FOLLOWED = _any("followed by")
SOURCE = re.compile(
    r"\b(?:sources?|references?|citations?|see also): |\bsee (?-i:(?=[A-Z]))", re.IGNORECASE
)
CITES = _any(r"according to|based on|using|per|from")
TURNS = re.compile(
    r"[,;]? \(?(?:but|however|while|whereas|although|though|yet|because|since|so)\b,?"
    r"|;(?! (?:and|or|the) )(?= [a-z]|[^;]{0,60} (?:is|are|was|were|d[oi]\w*|ha\w+|fail\w*) )"
    r"| and (?=(?:the|it|they|s?he) (?:[a-z]+ )?(?:\w+ed|was|were|is|are|ha[sd]) )"
    r"|;(?= [A-Z]\w*(?: [A-Z]\w*)* (?!and|or|of|in|at|by|with|for)[a-z]+ [a-z])"
    r"|(?:, |—)(?:and )?"
    r"(?=I |my |for a total |the answer |which |wh[oe]\w* |as (?:its?|they|their|the) )"
)
"""Where one clause ends and another begins."""
VERB = re.compile(
    r"\b(?:is|are|was|were|ha[sd]|have|be|include[sd]?|qualif(?:y|ies|ied)|meets?|met|did|does|do"
    r"|came|comes?|leaves|gives|fails?|pass(?:es)?)\b|:"
)
MARKS = re.compile(
    rf"^\W*(?:\w+, )?{_ANSWER}(?: \([^()]*\))?\W*(?::|$)|\b{_ANSWER} (?:is|are|would be)\b"
    r"|\b(?:is|are) the answer\b",
    re.IGNORECASE,
)
FINAL = _any(r"final|exact answer")
CORRECTS = _any(r"correction|corrected|revised|wait|actually|on reflection|I was wrong")
CONCLUDES = _any(
    r"""^\W*(?:so|in (?:summary|short|the end)|summary|results?|bottom line|overall|verdict)
    therefore|thus|hence|conclu\w+|a total of|in total|leav(?:es|ing)|(?<=, )so|remains?|makes
    making|winner"""
)
QUALIFIES = _any(
    r"""qualif\w+|(?:meets?|met|meeting|satisf\w+|fits?|pass\w*|clear\w*|match\w*) (?:\w+ )?(?:all
    both|every|(?:the|your) (?:crit|cond|req|desc)\w+)|you(?:['’]re| are)? (?:want|looking|need)
    in order(?! to)"""
)
ONLY = _any(r"only|sole")
SUPERLATIVE = _any(r"most|least|\w{3,}est|best|worst|top|first|leads?|led")
ADDS = _any(
    r"""also(?= (?:qualif|meet|met|match|fit|be\b|count))|^\W*(?:\w+ ){1,3}(?:too|as well)\W*$
    ^\W*(?:or|and|also|plus)|alternatively
    (?:another|other) (?:\w+ )?(?:answers?|options?|possibilit\w+|guess\w*)|possibly|perhaps|maybe
    probably|my (?:best )?guess|so (?:do|does|did|is|are)"""
)
ASIDE = _any(
    r"""^\W*(?:\w+ ){0,2}(?:sources?|references?|citations?|notes?|caveats?|limitations?
    method\w*|approach|reasons?|reasoning|explanation|rationale|evidence|assumptions?|confidence
    background|calculations?|details)(?: \w+)?(?: \(.*)?\W*(?::|$)|^\W*why|if you (?:want
    would|['’]d|can|need)|for (?:context|reference|comparison|completeness)|let me know"""
)
"""A heading or a sentence that is about the answer, and gives none."""
WORKING = _any(r"steps?|filter\w*|screen\w*|stage|criterion|condition \d|comparison|data|check\w*")
APPROVES = re.compile(r"✅|✓|✔|\| ?yes\b|[—–:,-] ?(?:qualifies|included?|yes|pass(?:es)?)\b", re.I)
ASKS_FOR_ORDER = _any(
    r"""in (?:(?!any|no |which|whatever)[\w-]+ ){0,3}order(?! to| for)|chronologically
    (?:order|sort|rank|arrange) (?:them|these|those|this list|the (?:list|results?)|your \w+)
    (?:^|(?<=[.?] ))(?:order|sort|rank|arrange) the|\w+est first
    alphabetically|(?:ordered|sorted) (?:by|from)
    (?:list|give|provide) (?:\w+ ){1,3}from \w+est to \w+st"""
)

OPENERS = _words(
    """therefore thus hence however only both either neither not no yes all each none after before
    based according using among between overall first finally here possibly perhaps maybe probably
    likely specifically notably additionally alternatively similarly currently unfortunately well
    sure okay ok answer answers final result results note source total other next last again plus
    instead together otherwise meanwhile actually since because although though against applying
    comparing checking looking given within across during under over every please let step now
    beat too besides unlike except despite versus surely definitely certainly many some most"""
)
"""A capital does not make these a name."""
RISES = _words(
    """rise rose risen rising increase increased increasing grow grew grown growing growth gain
    gained up higher more above over greater larger exceed exceeded"""
)
FALLS = _words(
    """fall fell fallen falling decrease decreased decreasing decline declined declining drop
    dropped shrank down lower less fewer below under smaller"""
)
GENERIC = _words(
    """county parish province region district borough city town state republic kingdom river
    university college incorporated limited llc plc corporation company group holding junior airport
    international sir doctor mr mrs ms prof phd president king queen lord dame professor sar"""
)
"""A name may have or lack these."""
MODIFIERS = _words(
    """new north south east west northern southern eastern western central upper lower great greater
    little american british french dutch inner outer baja saint san santa fort mount port lake non
    anti ex former vice deputy"""
)
"""With one of these before it, a name is another name."""


def says(cue: re.Pattern[str], text: str, question: str = "") -> bool:
    """A word that the question itself uses, such as "eliminated", is no cue."""
    found = [match[0].casefold() for match in cue.finditer(text)]
    return any(not re.search(rf"\b{re.escape(word)}\b", question, re.I) for word in found)
