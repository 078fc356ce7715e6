"""How a deployer wants the page served."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Options:
    origins: tuple[str, ...] = ()  # as `parse_origin` gives them
    prefix: str = ""  # empty, or with a slash in front and none behind
    max_visitors: int = 300
    connections: int = 1000  # how many the limit on open files allows, for each process

    def allows(self, origin: str, host: str) -> bool:
        """Whether a page at `origin` may open a websocket that it addressed to `host`."""
        try:
            page = urlsplit(parse_origin(origin))
        except ValueError:
            return False
        if any(named in (page.geturl(), f"//{page.netloc}") for named in self.origins):
            return True
        # Anyone can point a name of their own at this server, so names must be listed. Numbers need not be.
        return page.netloc == host.lower() and _is_literal(page.hostname or "")

    def public_root(self, protocol: str, host: str) -> str:
        """The page's absolute address, for a request that came to `host`."""
        named = [urlsplit(origin, protocol) for origin in self.origins]
        site = next((site for site in named if site.netloc == host), named[0] if named else None)
        return f"{site.geturl() if site else f'{protocol}://{host}'}{self.prefix}/"


def parse_origin(text: str) -> str:
    """As browsers write it: https://host[:port], or //host[:port] where the scheme was left open."""
    url = urlsplit(text.lower() if "//" in text else f"//{text.lower()}")
    if (
        url.scheme not in ("", "http", "https")
        or not url.hostname
        or "*" in url.netloc
        or url.path.strip("/")
    ):
        raise ValueError(text)
    usual = url.port in {"http": (80,), "https": (443,), "": (80, 443)}[url.scheme]
    netloc = url.netloc.rpartition(":")[0] if usual else url.netloc
    return f"{url.scheme}://{netloc}".removeprefix(":")


def _is_literal(hostname: str) -> bool:
    try:
        return hostname == "localhost" or bool(ip_address(hostname))
    except ValueError:
        return False
