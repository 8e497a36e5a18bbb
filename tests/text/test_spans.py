from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge.text.spans import find_quote, sentences, windows

TEXT = st.text("ab .?\n。好“'", max_size=300) | st.text(max_size=100)


@given(TEXT)
def test_sentences_lose_nothing_but_spaces(text):
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence in text for sentence in found)


@given(TEXT, st.integers(8, 50))
def test_windows_cover_the_text_within_their_size(text, size):
    assert "".join(windows(text, size, overlap=0)) == text
    assert all(len(piece) <= size and piece in text for piece in windows(text, size))


@given(TEXT, TEXT)
def test_a_found_quote_is_in_the_text(quote, text):
    assert (find_quote(quote, text) or "") in text
