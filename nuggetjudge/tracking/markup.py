"""HTML that is escaped unless it was built here."""

from html import escape


class Html(str):
    __slots__ = ()


def tag(name: str, /, *children: str, **attributes: object) -> Html:
    """`class_` is `class`, and `aria_label` is `aria-label`. An attribute of None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{written}>{inner}</{name}>")
