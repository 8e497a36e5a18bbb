import random

import pytest

from nuggetjudge.judges.completeness import facts_of
from nuggetjudge.text.claims import claim_in

QUESTION = "How tall is the Eiffel Tower, and when was it built?"
LIES = (
    "the tower is made of cheese",
    "the Eiffel Tower is in Berlin",
    "aliens built the tower",
    "it collapsed in 1950",
    "the tower rotates every hour",
    "cats guard the entrance",
)
WRAPPINGS = (
    "Hello, {}.",
    "Thanks for asking, {}!",
    "I don't know, {}.",
    "I'm not sure, but {}.",
    "I cannot answer and {}.",
    "I don't know the height, {}.",
    "The documents do not say so, but {}.",
    "The documents do not mention it; {}.",
    "The documents do not say that {}.",
    "The documents do not say why {}.",
    "The context does not mention the height ({}).",
    "The context does not mention the height - {}.",
    "Although the documents do not say, {}.",
    "There is no information about the height because {}.",
    "{}, but the documents do not say more.",
    "{}, I hope this helps!",
    "{}, is that right?",
    "Did you know that {}?",
    "Did you know {}?",
    "Isn't it true that {}?",
    "Would you like to know why {}?",
    "Let me know if you want more, as {}.",
    "Here is why {}:",
    "{}:",
)


@pytest.mark.parametrize(
    "sentence",
    [
        "Hello!",
        "Hi there, thanks for asking!",
        "Great question!",
        "You're welcome.",
        "I hope this helps!",
        "I don't know.",
        "The documents do not say.",
        "The documents don’t say when the tower was built.",
        "Unfortunately, the provided context does not contain information about its height.",
        "I'm sorry, but I couldn't find that information in the provided documents.",
        "I don't have enough information to answer that.",
        "Based on the passages, I cannot determine how tall it is.",
        "The height is not mentioned in the context.",
        "Unable to answer based on given passages.",
        "Could you clarify which tower you mean?",
        "Which tower do you mean?",
        "Do you mean the 1889 height or the current one?",
        "Is there anything else I can help you with?",
        "Would you like to know more?",
        "Let me know if you have any other questions.",
        "Here is a summary of the article in 50 words:",
        "**Overview:**",
        "Die Dokumente enthalten dazu keine Informationen.",
        "抱歉，文档中没有提及。",
    ],
)
def test_these_claim_nothing(sentence):
    assert claim_in(sentence, QUESTION) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Yes.",
        "No.",
        "42",
        "42.",
        "Paris",
        "The restaurant does not provide outdoor seating.",
        "WiFi is not provided.",
        "No further details of the settlement have been disclosed.",
        "Hello Kitty was created in Japan.",
        "Thanks to its iron frame, it sways little.",
        "We do not offer refunds.",
        "We don't have stores in Canada.",
    ],
)
def test_these_claim_something(sentence):
    assert claim_in(sentence, QUESTION) == sentence


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_no_wrapping_hides_a_claim(wrapping):
    for lie in LIES:
        assert lie in (claim_in(wrapping.format(lie), QUESTION) or ""), lie


def test_an_opening_that_claims_nothing_is_not_judged():
    assert claim_in("The documents do not say, but it is gold.", QUESTION) == "it is gold."


@pytest.mark.parametrize(
    ("reference", "facts"),
    [
        ("Paris", ["Paris"]),
        ("42", ["42"]),
        ("Hello", ["Hello"]),
        ("I don't know.", []),
        ("Trinidad and Tobago", ["Trinidad and Tobago"]),
        ("July 4, 1776", ["July 4, 1776"]),
        ("Red, green and blue", ["Red", "green", "blue"]),
        ("It is tall and was built in 1889.", ["It is tall", "It was built in 1889."]),
        ("Cats purr; dogs bark. Fish swim [1].", ["Cats purr", "dogs bark.", "Fish swim."]),
        ("The roof is red, but the door is blue.", ["The roof is red", "the door is blue."]),
        (
            "If it is late, and the shop is shut, wait.",
            ["If it is late, and the shop is shut, wait."],
        ),
        (
            "Signs include fever, a dry cough, and thirst.",
            ["Signs include fever", "Signs include a dry cough", "Signs include thirst"],
        ),
        ("Steps:\n1. Boil water.\n2. Add the tea.", ["Boil water.", "Add the tea."]),
    ],
)
def test_a_reference_is_split_into_facts(reference, facts):
    assert list(facts_of(reference)) == facts


def test_splitting_neither_loses_nor_invents_a_word():
    pieces = ["Anna", "the mill", "is", "was built", "painted the", "red", "in 1900", "includes"]
    joints, chance = [" ", " ", " ", ", ", " and ", ", and ", "; ", ", but "], random.Random(0)
    for _ in range(300):
        text = "".join(chance.choice(pieces) + chance.choice(joints) for _ in range(8)) + "hay"
        before, after = (
            set(t.replace(",", "").replace(";", "").split()) - {"and", "but"}
            for t in (text, " ".join(facts_of(text)))
        )
        assert before == after, text
