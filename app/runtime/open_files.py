"""Every connection is an open file, and macOS lets a process have only 256 unless it asks for more."""

import sys
from contextlib import suppress

OWN_FILES = 48  # the listening sockets, the log, the compile cache and whatever a library opens
FILES_PER_VISITOR = 7  # a browser opens up to six connections for a page, and then the websocket
MACOS_MOST = 10240  # it can refuse more, even where it reports no hard limit
WINDOWS_MOST = 512  # sockets that Python's select() can watch there


def make_room(visitors: int) -> int:
    """Raise the limit as far as so many visitors could need. Returns how many connections it then allows."""
    if sys.platform == "win32":
        return WINDOWS_MOST - OWN_FILES
    import resource

    wanted = OWN_FILES + FILES_PER_VISITOR * visitors
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (wanted if limit == resource.RLIM_INFINITY else limit for limit in limits)
    for limit in (min(wanted, hard, MACOS_MOST), min(wanted, hard)):
        if limit > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limits[1]))
                soft = limit
    return soft - OWN_FILES
