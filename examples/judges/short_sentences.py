from nuggetjudge import Answer


def short_sentences(answer: Answer) -> tuple[float, str] | None:
    """The share of sentences with at most 15 words."""
    lengths = [len(sentence.text.split()) for sentence in answer.sentences or ()]
    if not lengths:
        return None
    share = sum(length <= 15 for length in lengths) / len(lengths)
    return share, f"the longest has {max(lengths)} words"
