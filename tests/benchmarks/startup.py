"""From the command to the first page, with the compiled functions already on disk."""

import time

import numpy as np

from tests.benchmarks.loading import BASELINE
from tests.benchmarks.report import Row
from tests.browser.servers import SERVE, serving

STARTS = 5


def seconds_to_page(command, path):
    began = time.perf_counter()
    with serving(*command, path=path):
        return time.perf_counter() - began


def measure():
    servers = ((SERVE, "/"), (BASELINE, "/baseline_app"))
    times = [[seconds_to_page(*server) for server in servers] for _ in range(1 + STARTS)]
    ours, bare = np.median(times[1:], axis=0)
    yield Row("Command to first page, second start", ours, "s", bare, at_most_ratio=2)
