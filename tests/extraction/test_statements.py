import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge.extraction.statements import statements
from nuggetjudge.records.inputs import Passage


def made(text):
    return [*statements(Passage(docid="d", text=text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The bill was introduced on 25 May, but has not reached a vote.",
            ["The bill was introduced on 25 May", "The bill has not reached a vote"],
        ),
        (
            "Laptops are replaced every three years. They must be encrypted at rest.",
            ["Laptops are replaced every three years", "Laptops must be encrypted at rest"],
        ),
        ("Studies have shown that salt melts ice fast.", ["Salt melts ice fast"]),
        ("No study has shown that salt melts ice.", ["No study has shown that salt melts ice"]),
        ("This is why the rule was made. In the end, they gave up the plan.", []),
        (
            "However, meals are refunded (see Annex 2) if a receipt is shown.",
            ["Meals are refunded if a receipt is shown"],
        ),
        ("## Leave\nRole: Parent; Paid weeks: 20.", ["Leave: Role: Parent; Paid weeks: 20"]),
    ],
)
def test_statements_are_atomic_and_stand_alone(text, expected):
    assert [statement.text for statement in made(text)] == expected


PIECES = (
    "It |They |The rule |is |has |long |, and |, but |; |: |. |\n|# |(|)|“|such as |a, b, or c |税"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=40).map("".join))
def test_every_quote_is_in_the_passage(text):
    assert all(statement.text and statement.quote in text for statement in made(text))
