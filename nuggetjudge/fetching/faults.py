"""Why a page could not be fetched."""

from nuggetjudge.records.page import Health


class Unfetched(Exception):
    """The problem is short and names no address, so that equal ones can be counted together."""

    def __init__(self, health: Health, problem: str, *, lasting: bool = False) -> None:
        super().__init__(problem)
        self.health, self.problem = health, problem
        self.lasting = lasting
        """A retry would most likely fail in the same way, so a snapshot is stored."""


class Refused(Unfetched):
    def __init__(self) -> None:
        super().__init__("blocked", "the address is not public; see --allow-host")


class TooSlow(Unfetched):
    def __init__(self) -> None:
        super().__init__("failed", "the page took too long; see --fetch-timeout")


class TooLarge(Unfetched):
    def __init__(self) -> None:
        super().__init__("failed", "the page is too large; see --fetch-max-mb", lasting=True)


class TooManyRedirects(Unfetched):
    def __init__(self) -> None:
        super().__init__("failed", "the page redirects too often", lasting=True)


def from_status(status: int) -> Unfetched:
    if status in (404, 410):
        return Unfetched("dead", f"the page does not exist (HTTP {status})", lasting=True)
    if status in (401, 402, 403, 406, 451, 999):  # 999 is LinkedIn's answer to programs.
        return Unfetched("blocked", f"the site refuses access (HTTP {status})", lasting=True)
    if status == 429:
        return Unfetched("blocked", "the site asks for fewer requests (HTTP 429)")
    return Unfetched("failed", f"the site gave no page (HTTP {status})")
