"""What to do about a comparison, and the figures that say why."""

from collections.abc import Sequence
from dataclasses import dataclass

from losses.tables.intervals import Estimate
from losses.tables.results import LossResult

SATURATED = 0.995  # an accuracy that leaves a loss nothing to win
WORTH_COMPARING = 0.99
SOFTMAX_AT_K_1 = ("top_k_entropy", "truncated_top_k_entropy")


@dataclass(frozen=True)
class Evidence:
    k: int
    model: str  # such as "a linear model"
    results: Sequence[LossResult]
    softmax: LossResult
    network: LossResult | None
    network_gain: dict[str, Estimate]  # at k, over each loss by its key
    guessing: float  # the accuracy of always naming the k commonest classes


def verdict(evidence: Evidence) -> str:
    """One paragraph a line: the advice in a sentence, the losses, and the network."""
    k, network = evidence.k, evidence.network
    winners = [result for result in evidence.results if result.gain_over_softmax[k].low > 0]
    winner = max(winners, key=lambda result: result.accuracy[k].mean, default=None)
    lines = [_advice(evidence, winner), *_nothing_to_compare(evidence, winner)]
    if len(lines) == 1 or any(result.gain_over_softmax[k].high < 0 for result in evidence.results):
        lines += _losses(evidence, winner)
    if network:
        lines.append(f"Softmax on a small network gets {_top_k_and_1(network, k)}.")
    everyone = [*evidence.results, evidence.softmax, network or evidence.softmax]
    if evidence.guessing < SATURATED and all(r.accuracy[k].low <= evidence.guessing for r in everyone):
        commonest = "the commonest class" if k == 1 else f"the {k} commonest classes"
        lines.append(f"No model clearly beats always naming {commonest}, which gets {evidence.guessing:.1%}.")
    return "\n".join(lines)


def _advice(evidence: Evidence, winner: LossResult | None) -> str:
    k, network = evidence.k, evidence.network
    if network:
        ahead = [j for j in ((k,) if winner else (k, 1)) if network.gain_over_softmax[j].low > 0]
        lead = evidence.network_gain[(winner or evidence.softmax).loss]
        # It must score as well as a loss that beats softmax. Against softmax alone, a tie at k will do.
        if ahead and (lead.mean if winner else lead.high) >= 0:
            return (
                f"Use a bigger model: with softmax, a small network clearly beats {evidence.model} "
                f"at top-{ahead[0]}."
            )
    if winner is None:
        if all(result.loss == evidence.softmax.loss for result in evidence.results):
            return "Keep softmax: no other loss was tried."
        return f"Keep softmax: no other loss tried here clearly beats it at top-{k}."
    if winner.reordered_top_1.mean > winner.accuracy[1].mean:
        return f"Use {winner.name}, and reorder its top {k} by softmax."
    return f"Use {winner.name}: it beats softmax at top-{k}."


def _nothing_to_compare(evidence: Evidence, winner: LossResult | None) -> list[str]:
    k, accuracy = evidence.k, evidence.softmax.accuracy
    rivals = [result.loss for result in evidence.results if result.loss != evidence.softmax.loss]
    if k == 1 and rivals and all(key in SOFTMAX_AT_K_1 for key in rivals):
        return [
            "k = 1 leaves nothing to compare, because there the losses are the same. "
            f"On {evidence.model}, softmax gets {accuracy[1].mean:.1%}."
        ]
    if winner or accuracy[k].mean < SATURATED:
        return []
    text = f"k = {k} leaves nothing to compare: {evidence.model} gets {accuracy[k].mean:.1%} with softmax."
    if lower := [j for j in range(1, k) if accuracy[j].mean < WORTH_COMPARING]:
        return [f"{text} Try a lower k, such as {lower[-1]}, where it gets {accuracy[lower[-1]].mean:.1%}."]
    if k > 1:
        return [f"{text} A lower k leaves little more: at k = 1 it gets {accuracy[1].mean:.1%}."]
    return [text]


def _losses(evidence: Evidence, winner: LossResult | None) -> list[str]:
    """The loss that came closest to softmax or beat it, since the table has the others."""
    k, softmax = evidence.k, evidence.softmax
    rivals = [result for result in evidence.results if result.loss != softmax.loss]
    if not rivals:
        return [f"On {evidence.model}, softmax gets {_top_k_and_1(softmax, k)}."]
    rival = winner or max(rivals, key=lambda result: result.accuracy[k].mean)
    gain = rival.gain_over_softmax[k]
    first, second = (softmax, rival) if gain.mean < 0 else (rival, softmax)
    figures = f"{first.accuracy[k].mean:.1%} against {second.accuracy[k].mean:.1%}"
    if gain.excludes_zero:
        text = (
            f"On {evidence.model}, {first.name} beats {second.name} at top-{k} by {_points(gain)}: {figures}."
        )
    else:
        text = (
            f"On {evidence.model} there is no clear difference at top-{k} between {first.name} and "
            f"{second.name}: {figures}, a gap of {_points(gain)}."
        )
    if k > 1 and winner:
        text += (
            f" Its top-1 is {winner.accuracy[1].mean:.1%}, or {winner.reordered_top_1.mean:.1%} once "
            f"reordered, against softmax’s {softmax.accuracy[1].mean:.1%}."
        )
    return [text]


def _top_k_and_1(result: LossResult, k: int) -> str:
    return " and ".join(f"{result.accuracy[j].mean:.1%} at top-{j}" for j in dict.fromkeys((k, 1)))


def _points(gain: Estimate) -> str:
    """The size of a gain or a loss, in percentage points."""
    low, mean, high = sorted(100 * (-value if gain.mean < 0 else value) for value in gain)
    digits = 2 if min(abs(low), abs(high)) < 0.05 else 1
    return f"{mean:z.{digits}f} points (95% interval {low:.{digits}f} to {high:.{digits}f})".replace("-", "−")
