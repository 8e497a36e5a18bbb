from datetime import date
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from nuggetjudge.text.names import same_name
from nuggetjudge.text.quantities import Agreement, check, compare, quantities, restate

quick = settings(max_examples=60, derandomize=True, deadline=None)
# Each pair is a claim and its source.
PAIRS = {
    Agreement.SAME: """$4.25 million | $4,250,000; $4250000 | 4.25 million dollars
        £3bn | 3 billion pounds
        US$5k | $5,000; 2e3 | 2,000; 1.5 × 10^6 | 1.5 million; 3×10⁻² | .03; –4 | -4; minus 4 | −4
        twenty-one | 21; two hundred and five | 205; half a million | 500,000; a dozen | 12
        two and a half hours | 150 minutes; 3rd | third; 12 per cent | 12%; a quarter | 25%
        0.4 | 40%; 1½ | 1.5; 3/4 | 75%; 2 km | 2,000 metres; 100 °C | 212°F; 1 200 000 | 1.2M
        12,50,000 | 12.5 lakh; 3万 | 30,000; 8,5 % | 8.5%; 3:30 pm | 15:30; 40 | 40 kg; 5m | 500 cm
        1984/06/09 | June 9, 1984; 9 June 1984 | 1984-06-09; 06/09/1984 | Sept. 6th, 1984
        the 9th of June, 1984 | 1984年6月9日; 2016–18 | 2016 to 2018; two decades | 20 years
        $5-10 million | between 5 million and 10 million dollars; 6-foot | 6 ft""",
    Agreement.ROUNDED: """about 48% | 47.7 percent; 48% | 47.7%; $4.3 million | $4,260,000
        roughly 5,000 | 5,212; more than 40 | 43; under 10% | 9.2%; nearly 200 | 196; a third | 33%
        3.1 miles | 5 km; 1984 | 9 June 1984; June 1984 | 1984-06-09; the 1980s | 1984
        4,300,000 | 4,260,000; 500+ | 520; the 1980s | 1980""",
    Agreement.COMPATIBLE: """47.7% | about 48%; 9 June 1984 | 1984; 2017 | 2016–2018; 43 | over 40
        5 June 1984 | June 4-6, 1984; over 40 | 40""",
    Agreement.DIFFERENT: """30 mg | 30 g; $30 | €30; 4 million | 4 billion; 47% | 47.7%; -4 | 4
        5,000 | 5,212; 2020 | 2019; about 2020 | 2019; 1 million | 1.4 million; nearly 200 | 204
        more than 40 | 38; more than 40 | less than 40; 5% | 5 percentage points; 10 °C | 10 °F
        June 9, 1984 | July 9, 1984; 2019 | 2016–2018; 2016-2019 | 2016–2018; 5 MW | 5 mW
        9 am | 9 pm; 5 miles | 5 km""",
    Agreement.UNRELATED: "5 kg | 5 km; $5 | 5%; 12 | June 9, 1984; 1984 | 17; 9:00 | 540",
}


def one(text, language="en"):
    quantity, *more = quantities(text, language)
    assert not more, text
    return quantity


@pytest.mark.parametrize("agreement", PAIRS)
def test_two_notations(agreement):
    pairs = [pair.strip().split(" | ") for pair in PAIRS[agreement].replace("\n", ";").split(";")]
    got = {(claim, source): compare(one(claim), one(source)) for claim, source in pairs}
    assert {pair: found for pair, found in got.items() if found != agreement} == {}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("The QX200 and COVID-19 in v2.10.3", []),
        ("They won 3-1 in 2004, and 7 may leave", ["3", "1", "2004", "7"]),
        ("In 1990, 2000 and 2010", ["1990", "2000", "2010"]),
        ("Rows 4,5,6 cost about $1,200.50 each.", ["4", "5", "6", "about $1,200.50"]),
        ("1998 — 46,800", ["1998", "46,800"]),
        ("a $5 day pass, 8 - 2", ["$5", "8", "2"]),
        ("On 2 May 1990 5 men came", ["2 May 1990", "5"]),
    ],
)
def test_what_is_a_quantity(text, found):
    assert [quantity.text for quantity in quantities(text)] == found


def test_the_language_decides_what_a_comma_means():
    assert one("1,250").value == one("1.250", "de").value == 1250
    assert one("7.310.000 Euro", "de").value == 7_310_000
    assert one("1,25 Millionen Euro", "de").value == one("€1.25m").value
    assert one("quatre-vingt-dix", "fr").value == 90


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "it", "nl", "pt"])
def test_numbers_in_words(language):
    spell = RbnfEngine.for_language(language).format_number
    for number in (0, 7, 16, 21, 80, 99, 100, 105, 342, 1000, 2019, 40_500, 3_200_000):
        assert one(spell(number).text, language).value == number


def test_number_words_that_stand_together():
    text = (
        "two and five, twelve hundred, one point five million, the twenty-first, hundreds, one-off"
    )
    assert [quantity.value for quantity in quantities(text)] == [2, 5, 1200, 1_500_000, 21]


def test_a_claim_is_restated_only_where_the_source_bears_it_out():
    stated = quantities("On 2021-05-02 sales were $4,250,000, up from 3 units to 9.")
    claim = "Sales were $4.25 million on May 2, 2021, and $5 million in 2021."
    assert restate(claim, stated) == "Sales were $4,250,000 on 2021-05-02, and $5 million in 2021."
    assert [found.supported for found in check(quantities(claim), stated)] == [1, 1, 0, 1]
    assert check(quantities("from 3 to 9"), stated)[0].supported


@quick
@given(st.integers(1, 10**6), st.integers(1, 10**6))
def test_notations_agree_exactly_when_the_values_do(a, b):
    def forms(n):
        return [f"${n * 1000:,}", f"{n * 1000} dollars", f"USD {n / 1000:.3f} million", f"${n}k"]

    for claim in forms(a):
        assert one(claim).value == Fraction(a * 1000)
        assert {compare(one(claim), one(source)) for source in forms(a)} == {Agreement.SAME}
        assert (compare(one(claim), one(forms(b)[0])) == Agreement.SAME) == (a == b)


@quick
@given(st.dates(date(1000, 1, 1), date(2199, 12, 31)))
def test_dates_in_every_form(day):
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%B %d, %Y", "%d %b %Y", "%d.%m.%Y", "%m/%d/%Y"):
        assert (day.year, day.month, day.day) in one(f"On {day.strftime(form)}, yes.").dates


PIECES = (
    "0 1 12 000 2020 . , - – / : $ € % e k m M ½ ² ٣ May mAy İ ſ half one million about to km °C"
)


@settings(quick, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\u00a0"]) | st.text(max_size=2)))
def test_any_text_gives_ordered_pieces_of_itself(pieces):
    text = "".join(pieces)
    found = quantities(text)
    assert all(q.text and text[q.start : q.end] == q.text for q in found)
    assert all(a.end <= b.start for a, b in pairwise(found))
    assert all(result.agreement == Agreement.SAME for result in check(found, found))


def test_names():
    same = """J.R.R. Tolkien | J. R. R. Tolkien; JK Rowling | Joanne K. Rowling; Łódź | LODZ;
        St. John's | Saint John's; Ada King | Ada Augusta King; De Niro | DeNiro"""
    other = "Ada King | Eva King; A. B. King | A. C. King; King | Ada King; ? | !"
    for pairs, expected in ((same, True), (other, False)):
        for pair in pairs.split(";"):
            assert same_name(*pair.split("|")) == expected, pair
