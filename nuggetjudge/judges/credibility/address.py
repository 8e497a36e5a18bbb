"""Whose page a URL names, however it is spelled."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from nuggetjudge.text.urls import is_url, page_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:.]+")
_EDITION = re.compile(r"^(www\d?|m|mobile|amp)\.(?=.+\.)|^www\.|(?<=\.)m\.(?=wik\w+\.org$)")
_SAME_PAGE = re.compile(r"/(index\.(html?|php)|amp)$")
_NAMES_A_PAGE = re.compile(r".*(id|no|num|number)|[pqv]|doi|uri|title|article|doc|file|term|lang")
_ARXIV = re.compile(r"^/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?$")
_WRAPPED = re.compile(
    r"https?://(?:www\.)?(?:"
    r"(?:web\.archive\.org/web|archive\.(?:today|ph|is))/[\d*][\w*.-]*/(?P<copy>.+)"
    r"|google\.com/amp/s/(?P<amp>.+)"
    r"|google\.com/url\?(?:[^&]*&)*?(?:q|url)=(?P<target>http[^&]+).*)",
    re.IGNORECASE,
)
_MOST_WRAPPINGS = 5


@dataclass(frozen=True)
class Address:
    host: str
    path: str
    """In lower case, with no slash at its end."""
    query: tuple[tuple[str, str], ...]
    port: int | None
    site: str
    """The domain that someone registered, or their own part of a hosting service."""
    suffix: str
    hosted: bool
    """The suffix is a hosting service's, such as github.io."""

    @property
    def place(self) -> str:
        return self.host + self.path

    @property
    def source(self) -> str:
        """Only parameters that usually name a page count, or `?x=1` would make a new source."""
        naming = [(name, value) for name, value in self.query if _NAMES_A_PAGE.fullmatch(name)]
        port = f":{self.port}" if self.port else ""
        return f"{self.host}{port}{self.path}?{urlencode(naming)}".removesuffix("?")

    def hosts(self, beyond_site: bool = False) -> Iterator[str]:
        """The host, and then each domain that it lies in."""
        labels = self.host.split(".")
        for start in range(len(labels)):
            yield (host := ".".join(labels[start:]))
            if host == self.site and not (beyond_site and not host[-1].isdigit()):
                return

    def places(self, beyond_site: bool = False) -> Iterator[str]:
        """All that a rating could be of, the narrowest first."""
        steps = self.path.split("/", 20)
        for host in self.hosts(beyond_site):
            for end in range(len(steps), 0, -1):
                yield host + "/".join(steps[:end])


def address(url: str) -> Address | None:
    """None if no host can be read. The scheme may be left out."""
    # Browsers read a backslash as a slash, so in `a.com\@b.gov` the host is a.com.
    text = page_of(url).replace("\\", "/")
    try:
        parts = urlsplit(text if is_url(text) else f"//{text}")
        host, port = unicodedata.normalize("NFKC", unquote(parts.hostname or "")), parts.port
    except ValueError:
        return None
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    host = _EDITION.sub("", host.lower().rstrip("."))
    if len(host) > 253 or not _HOST.fullmatch(host):
        return None
    host = "doi.org" if host == "dx.doi.org" else host
    path = posixpath.normpath("/" + unquote(parts.path).lstrip("/")).casefold()
    path = _SAME_PAGE.sub("", path).rstrip("/")
    if host == "arxiv.org":
        path = _ARXIV.sub(r"/abs/\1", path)
    query = tuple(sorted({(name.casefold(), value) for name, value in parse_qsl(parts.query)}))
    found = _suffix_list()(host)
    site = found.top_domain_under_public_suffix or host
    port = None if port in (80, 443) else port
    return Address(host, path, query, port, site, found.suffix, found.is_private)


def unwrapped(url: str) -> str:
    """The original, if the URL is that of an archive's copy or of a search engine's redirect."""
    for _ in range(_MOST_WRAPPINGS):
        if not (match := _WRAPPED.fullmatch(url)):
            break
        inner = match["copy"] or match["amp"] or unquote(match["target"])
        url = "https://" + re.sub(r"(?i)^https?:/+", "", inner)
    return url


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
