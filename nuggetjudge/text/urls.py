"""Web addresses as answers cite them."""

import re

_TRACKING = re.compile(r"utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id", re.IGNORECASE)


def is_url(text: str) -> bool:
    return text[:8].casefold().startswith(("http://", "https://"))


def page_of(url: str) -> str:
    """The address without its fragment and tracking parameters, which name no other page."""
    address, _, query = url.strip().partition("#")[0].partition("?")
    kept = [part for part in query.split("&") if not _TRACKING.fullmatch(part.partition("=")[0])]
    return f"{address}?{'&'.join(kept)}" if any(kept) else address


def document_key(docid: str) -> str:
    """Equal for all ways to cite one page. Any other id stays as it is."""
    return page_of(docid) if is_url(docid) else docid
