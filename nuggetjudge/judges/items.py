"""Tell a label's judge from its item, where no file names it."""

import re


def likely_judge(run: str | None, item: str) -> str:
    if run is None:
        return "relevance"
    if re.match(r"s\d+:", item):
        return "support"
    return "faithfulness" if re.fullmatch(r"s\d+", item) else "nuggets"
