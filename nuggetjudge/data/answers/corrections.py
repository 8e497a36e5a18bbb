"""The readings that were mended since release 1. A benchmark pinned then names those that apply."""

from nuggetjudge.records.inputs import Answer

ABBREVIATIONS = "an abbreviation no longer ends a sentence"
CLOSING_LINES = "the lines 'Exact Answer' and 'Confidence' are no longer uncited sentences"
CONTEXT_MARKERS = "a marker such as [1] now cites the row's own documents"
CONVERSATIONS = "every turn of a conversation is now read, where only the last was"
EMPTY_PASSAGES = "a marker that names a passage without text is now a citation"
FIELD_NAMES = "more names of fields are now known, for the id, the question and the answer"
FINAL_ANSWER_TOOL = "a call of a final_answer tool is now the agent's answer"
LOG_HITS = "more of the documents in an agent's log are now read"
SOURCE_LISTS = "of two source lists with the same numbers, the one with addresses now counts"


def corrected(answer: Answer, *corrections: str) -> Answer:
    if not corrections:
        return answer
    return answer.model_copy(
        update={"corrections": (*sorted({*answer.corrections, *corrections}),)}
    )
