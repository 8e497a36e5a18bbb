"""Set answers and short answers. `judge` declares the judge; the rest grades without an LLM.

Grading asks two questions. What does the response commit to? (`outline`, `statements`, `groups`,
`signs`, `commitments`.) Which commitments are gold parts? (`gold`, `key`, `matching`, `grading`.)
"""

from nuggetjudge.judges.set_answer.gold import gold_parts
from nuggetjudge.judges.set_answer.grading import EXTRA, FOUND, MISSING
from nuggetjudge.judges.set_answer.judge import SetAnswerJudge

__all__ = ["EXTRA", "FOUND", "MISSING", "SetAnswerJudge", "gold_parts"]
