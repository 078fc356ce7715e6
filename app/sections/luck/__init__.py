"""Is it luck? Four questions, each answered by many runs."""

from typing import Any

from app.runtime.jobs import Lane
from app.sections.luck import cost, data, samples, traps
from app.sections.section import Section
from app.state.luck import segment_values
from losses.experiments import EXTRA_STARTS, FRESH_SEEDS, MAP_AXIS, PROBLEMS, Settings

SWEEPS = Lane("sweeps", running=2, waiting=48)


def _facts() -> dict[str, Any]:
    return {
        "samples": len(FRESH_SEEDS),
        "size": Settings.sample_size,
        "cells": MAP_AXIS.size**2,
        "extra_starts": EXTRA_STARTS,
        "presets": {name: segment_values(problem) for name, problem in PROBLEMS.items()},
    }


section = Section("luck", facts=_facts)

# A reader's sweeps run in this order. Each `clear` answers at once, so no stale result waits for its turn.
for name, question in {"samples": samples, "traps": traps, "cost": cost, "data": data}.items():
    section.view(keep=1)(question.clear)
    section.view(keep=8, lane=SWEEPS, status=f"luck-{name}-progress")(question.sweep)
section.view(keep=8)(cost.caution)
section.view()(cost.own_arrows)
section.view(keep=8)(data.trained_arrows)
