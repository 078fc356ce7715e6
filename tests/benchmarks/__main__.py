"""Run the named benchmarks, or all of them, each in a process of its own."""

import importlib
import subprocess
import sys

BENCHMARKS = [
    "loading",
    "page",
    "startup",
    "loss_speed",
    "sweeps",
    "luck",
    "further",
    "tables",
    "lecture_hall",
]

names = sys.argv[1:] or BENCHMARKS
if len(names) == 1:
    print(f"\n{names[0]}: measured, ratio to the baseline, target", flush=True)
    for row in importlib.import_module(f"tests.benchmarks.{names[0]}").measure():
        print(row, flush=True)
else:
    sys.exit(max(subprocess.call([sys.executable, "-m", "tests.benchmarks", name]) for name in names))
