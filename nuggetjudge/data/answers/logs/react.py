"""ReAct's lines of Thought, Action and Observation, as FireAct, Reflexion and LangChain log."""

import re

from nuggetjudge.data.answers.logs.log import Call, Log, Tools

_LABEL = re.compile(
    r"^(Thought|Action Input|Action|Observation|Final Answer|Correct answer)(?: \d{1,5})?: *",
    re.MULTILINE,
)
_ACTION = re.compile(r"([\w.-]{1,80}) ?\[(.*)\]")
_QUESTION = re.compile(
    r"^(?:Question:(.*)\n+|### Instruction:\n((?s:.{0,5000}?))\s{1,9}### Response:\s*)"
    r"(?=(?:Thought|Action)(?: 1)?:)",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_NEXT_PARAGRAPH = re.compile(r"\n[ \t]*+\n[ \t]*+[^\s#-]")


def read(said: str, tools: Tools) -> Log | None:
    if "Action" not in said and "Final Answer:" not in said:
        return None
    said = _COLOUR.sub("", said)
    # Earlier questions are the examples of a prompt.
    asked = next(reversed(list(_QUESTION.finditer(said))), None)
    before, *rest = _LABEL.split(said[asked.end() :] if asked else said)
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    log = Log("ReAct", question=(asked[1] or asked[2] or "").strip() if asked else "")
    calls, answer = _calls(parts, tools)
    if not calls and (answer is None or parts[0][0] == "Final Answer"):
        return None
    log.steps = [tools.step(call) for call in calls]
    log.answer, log.cut_off = answer or "", answer is None
    # An answer about such agents shows its example as code, or has prose around it.
    opens = not before.strip() and (not asked or not said[: asked.start()].strip())
    closes = not _NEXT_PARAGRAPH.search(parts[-1][1]) and "```" not in parts[-1][1]
    acts = any(call.ran and call.result is not None for call in calls) or (
        parts[0][0] == "Thought" and any(label == "Action" for label, _ in parts)
    )
    log.sure = acts and (opens or bool(asked and closes and (asked[2] or answer is not None)))
    return log


def _calls(parts: list[tuple[str, str]], tools: Tools) -> tuple[list[Call], str | None]:
    """Of the actions that an agent writes in one turn, only the first is run.

    The first search of a turn counts as made in any case. After another action it finds nothing.
    """
    calls: list[Call] = []
    answer, turn = None, list[Call]()
    for (label, body), (next_label, next_body) in zip(parts, [*parts[1:], ("", "")], strict=False):
        line = body.strip().partition("\n")[0].strip()
        if label == "Action" and next_label == "Action Input":
            turn.append(Call(line, next_body.strip(), ran=False))
            calls.append(turn[-1])
        elif label == "Action" and (action := _ACTION.match(line) or _spanning(body)):
            call = Call(action[1], action[2].strip(), ran=False)
            if call.name.casefold() != "finish":
                calls.append(call)
            elif not turn:
                answer = call.arguments
            turn.append(call)
        elif label == "Observation" and turn:
            turn[0].ran, turn[0].result = True, body.strip()
            search = next((call for call in turn if tools.kind(call.name) == "search"), turn[0])
            search.ran, search.result, turn = True, search.result or "", []
        elif label == "Final Answer":
            answer = body.strip()
    return calls, answer


def _spanning(body: str) -> re.Match[str] | None:
    """A final answer may go over several lines."""
    return re.match(r"(?is)\s*(finish) ?\[(.*)\]", body)
