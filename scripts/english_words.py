"""Write the word list by which nuggetjudge/text/abbreviations.py tells words from abbreviations.

Needs SCOWL's lists, as Debian's wamerican and wamerican-small install them:

    python scripts/english_words.py /usr/share/dict
"""

import gzip
import re
import sys
from pathlib import Path

TARGET = Path(__file__).parents[1] / "nuggetjudge/text/english-words.txt.gz"


def main(folder: Path) -> None:
    common = (folder / "american-english-small").read_text(encoding="utf-8").split()
    every = (folder / "american-english").read_text(encoding="utf-8").split()
    words = {word for word in common if re.fullmatch("[a-z]{2,}", word)}
    # The longer list has abbreviations too, but only its nouns and names have a possessive.
    words |= {word[:-2] for word in every if re.fullmatch("[A-Za-z][a-z]{1,7}'s", word)}
    TARGET.write_bytes(gzip.compress("\n".join(sorted(words)).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
