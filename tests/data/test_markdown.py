import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nuggetjudge.data.answers.markdown import possible_ids, read_report
from tests.helpers import read_jsonl

A, B, C = (f"https://{name}.example/p" for name in "abc")
LIST = f"\n\n## Sources\n[1] One: {A}\n[2] Two: {B}\n[3] Three: {C}\n"


def parse(text, *arguments, **options):
    found = read_report(text, *arguments, **options).sentences
    return [(sentence.text, *(c.docid for c in sentence.citations)) for sentence in found]


@pytest.mark.parametrize(
    "marker",
    ["[1][2][3]", "[1, 2-3]", "[1–3]", "[1]-[3]", "【1，2】【3】", "[^1][^2][^3]", "[1], [2], [3]",
     r"\[1\]\[2\]\[3\]", "([1]; [2]; [3])", "<sup>1,2,3</sup>", "【1†L1-L9】[2][3][1]",
     f"[[1]]({A})[2]({B}) {C}", f"([One]({A}), [Two]({B}), [Three]({C}))", "[Source 1][2, 3]"],
)  # fmt: skip
@pytest.mark.parametrize("form", ["Bees dance {}. Ants dig.", "Bees dance.{} Ants dig."])
def test_marker_forms(marker, form):
    assert parse(form.format(marker) + LIST) == [("Bees dance.", A, B, C), ("Ants dig.",)]


@pytest.mark.parametrize(
    "sources",
    [f"[1] {A} - One\n[2] {B} - Two", f"### Lähdeluettelo\n1. [One]({A})\n2. [Two]({B})",
     f"参考文献：\n- [1] One ({A})\n- [2] Two ({B})", f"[^1]: {A}\n[^2]: {B}",
     f"**References**\n\n[1] One\n{A}\n\n[2] Two\n{B}", f"Sources:\n- {A}\n- {B}",
     f"## Sources\n| n | Link |\n|-|-|\n| 1 | {A} |\n| 2 | {B} |", f"1. One: {A}\n1. Two: {B}",
     f"## Sources\n### Old\n1. One: {A}\n### New\n2. Two: {B}", f"```\n[1] {A}\n[2] {B}\n```"],
)  # fmt: skip
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_source_lists_with_text_after_them(sources, end):
    text = f"Bees dance [2].\n\n{sources}\n\nAnts dig [1].".replace("\n", end)
    assert parse(text) == [("Bees dance.", B), ("Ants dig.", A)]
    assert "example" not in read_report(text).body


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("蜜蜂**跳舞。**[1]蚂蚁挖洞【2】。", [("蜜蜂跳舞。", A), ("蚂蚁挖洞。", B)]),
        ("# Bees\n- [x] Dance [1]\n- Sting [7]", [("Dance", A), ("Sting", "[7]")]),
        ("| Who | Legs |\n|-|-|\n| Bee | 6 [1] |", [("Who: Bee; Legs: 6", A)]),
        ("Use `a[1]` and x[2] in [2020].\n```py\nb[3]\n```", [("Use a[1] and x[2] in [2020].",)]),
        ("It lies in [0, 1] [2].", [("It lies in [0, 1].", B)]),
        ("Bees dance.\n\n[1][2]", [("Bees dance.", A, B)]),
        ("Bees dance [1-999999999].", [("Bees dance.", "[1-999999999]")]),
        (f"The [*bee* study]({B}) found it.", [("The bee study found it.", B)]),
        (f"Read [the study][s] now.[^n]\n\n[s]: {B}\n[^n]: {C}", [("Read the study now.", B, C)]),
        (f"So ([T]({A}_(b)#:~:text=a b,c)).", [("So.", f"{A}_(b)#:~:text=a b,c")]),
        (f"So ({A}\\_(b)).", [("So.", f"{A}_(b)")]),
        (
            "Bees dance to show where the\nfood is [1].",
            [("Bees dance to show where the food is.", A)],
        ),
        (f"1. Bees dance ([x]({B})).\n2. Ants dig [1].", [("Bees dance.", B), ("Ants dig.", A)]),
        ("It is 3 m/s[1].", [("It is 3 m/s.", A)]),
        ("So.\n\nSources: [1], [2]\n\n- More", [("So.", A, B), ("More",)]),
        ("它有A.M. Best的评级。[1]", [("它有A.M. Best的评级。", A)]),
        ("**Paris**", [("Paris",)]),
    ],
)
def test_statements(text, expected):
    assert parse(text + LIST) == expected


def test_a_list_of_links_may_be_the_answer():
    text = f"# Tools\nI tried many.\n\nThe best:\n- [Hive]({A})\n- [Nest]({B})"
    assert parse(text) == [("I tried many.",), ("Hive", A), ("Nest", B)]


def test_sections_may_number_their_own_lists():
    assert parse(f"One [1].\n\n[1] {A}\n\nTwo [1].\n\n[1] {B}") == [("One.", A), ("Two.", B)]


def test_bare_numbers_need_their_list_and_spare_quantities():
    prose = "Bees dance 1. They fly.2 Legs rose to 2. See Table 1."
    assert parse(f"{prose}\n\n#### Works cited\n1. One, {A}\n2. Two, {B}") == [
        ("Bees dance.", A), ("They fly.", B), ("Legs rose to 2.",), ("See Table 1.",),
    ]  # fmt: skip
    assert read_report(prose + LIST).markers == 0


def test_sources_beside_the_text():
    assert parse("So [1][3].", [A, B]) == [("So.", A, "[3]")]
    assert parse("So [0][1].", [A, B]) == [("So.", A, B)]
    text = 'So [d_1, d2]【5412】. <cite id="d2,x">It is.</cite> No [sic].'
    known = {"d_1", "d2", "5412"}
    assert known <= possible_ids(text)
    assert parse(text, (), known) == [
        ("So.", "d_1", "d2", "5412"), ("It is.", "d2", "[x]"), ("No [sic].",),
    ]  # fmt: skip


def test_anchors():
    text = f"Bees **dance**. Ants dig. ([a]({A})) Flies fly."
    link = (text.index("("), text.index(" Flies"), B)
    assert parse(text, anchors=[(0, 16, C), link, (len(text), len(text), C)]) == [
        ("Bees dance.", C), ("Ants dig.", B), ("Flies fly.", C),
    ]  # fmt: skip


def test_headings_that_state_a_fact():
    text = "# Overview\n## Sales rose 5% in May\nSo it went."
    assert parse(text) == [("So it went.",)]
    assert parse(text, headings=True) == [("Sales rose 5% in May",), ("So it went.",)]


PIECES = [*"[]()【】|*_`\\<>#!$^-.,。² \t\r\n\0\x0b\u2028\ud800", "\n\n", "1", "1. ", "[1]",
          "[^a]: ", "Bee", A, "](", "|-|\n", "```", "    ", '<cite id="', "</cite>",
          "<sup>", "Sources", "&amp;", LIST]  # fmt: skip
SPANS = st.lists(st.tuples(st.integers(-5, 99), st.integers(-5, 99), st.just(B)), max_size=3)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(), SPANS)
def test_any_text_is_read(text, anchors):
    report = read_report(text, [A], possible_ids(text), anchors)
    assert 0 <= report.unresolved <= report.markers
    for sentence in report.sentences:
        assert sentence.text.strip()
        assert len({c.docid for c in sentence.citations}) == len(sentence.citations)


def test_real_reports_resolve(data):
    agents = data / "agents"
    rows = [*agents.glob("deepresearch-bench/reports.*"), *agents.glob("open-deep*/*.jsonl")]
    files = [[row["article"] for row in read_jsonl(path)] for path in rows]
    files += [[path.read_text()] for path in agents.glob("webthinker-reports/*.md")]
    assert len(files) == 12
    for texts in files:
        reports = [read_report(text) for text in texts]
        assert all(r.uncited or any(s.citations for s in r.sentences) for r in reports)
        assert sum(r.unresolved for r in reports) <= 0.02 * sum(r.markers for r in reports)
