"""Lists and objects that a program wrote with `str()`, as pandas does in a CSV cell."""

import ast
import re
import warnings
from typing import Any

_TOKEN = re.compile(
    r"""(?P<value>[ub]?'(?:[^'\\]|\\.)*+'|[ub]?"(?:[^"\\]|\\.)*+")"""
    r"|(?P<open>\{|\b[A-Za-z_]\w*+(?=\())|(?P<close>[})])|(?P<object><[^<>]{1,200}>)"
    r"|(?P<space>\s+)|.",
    re.DOTALL,
)
_NAMES = {"nan": None, "null": None, "true": True, "false": False}


def python_value(text: str) -> Any:
    """Nothing is run. `Document(page_content='x')` is read as the dict of its keywords.

    Raises ValueError if the text spells no value.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of escapes such as "\d".
            return _value(ast.parse(_with_commas(text.strip()), mode="eval").body)
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(error) from None


def _with_commas(text: str) -> str:
    """NumPy prints ['a' 'b'], which Python would read as the one text 'ab'."""
    after_value = False

    def mended(token: re.Match[str]) -> str:
        nonlocal after_value
        if token["space"]:
            return " "
        comma = after_value and token.lastgroup in ("value", "open")
        after_value = token.lastgroup in ("value", "close")
        spelling = "None" if token["object"] else token[0].replace("\n", "\\n").replace("\r", "\\r")
        return "," * comma + spelling

    return _TOKEN.sub(mended, text)


def _value(node: ast.expr) -> Any:
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [*map(_value, items)]
        case ast.Dict(keys=keys, values=values):
            return {key and _value(key): _value(v) for key, v in zip(keys, values, strict=True)}
        case ast.Call(args=[], keywords=[_, *_] as keywords, func=function):
            # LangChain prints a message's role only as its class, such as `AIMessage`.
            role, message, _ = getattr(function, "id", "").partition("Message")
            fields = {keyword.arg: _value(keyword.value) for keyword in keywords}
            return {"type": role.lower(), **fields} if message else fields
        case ast.Call(func=ast.Attribute(value=ast.Name(id="datetime"))):
            return None
        case ast.Call(func=ast.Name(id="array" | "UUID" | "Timestamp" | "Decimal"), args=[x, *_]):
            return _value(x)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="np")), args=[x]):
            return _value(x)
        case ast.Name(id=name) if name in _NAMES:
            return _NAMES[name]
        case ast.Constant(value=value) if value is ...:
            raise ValueError("the list was shortened when it was printed")
    return ast.literal_eval(node)
