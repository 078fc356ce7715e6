"""Letter Recognition against model size: the table, the figures that the prose describes, and sharing."""

import pytest
from markupsafe import Markup

from app.sections import letters
from losses import tables
from losses.tables.letter_recognition import letter_recognition

PAIR = ("softmax_cross_entropy", "truncated_top_k_entropy")


def test_the_shipped_table_is_whole():
    dataset = letter_recognition()
    assert dataset.features.shape == (20_000, 16)
    assert "".join(dataset.class_names) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def test_the_default_pair_gains_when_linear_not_on_a_network_and_loses_on_two_components():
    pictures = [update for update in letters.letter_results(*PAIR) if update.figures]
    assert [update.figures["letter-gain"].description.count("For ") for update in pictures] == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]
    found = {model: letters._training(PAIR, model).result.results for model in letters.MODELS}

    def percent(model, k):
        return [100 * result.accuracy[k].mean for result in found[model]]

    # The figures of an independent trainer, on another split.
    assert percent(letters.TINY, 5) == pytest.approx([51.3, 44.0], abs=1.5)
    assert percent(letters.LINEAR, 5) == pytest.approx([94.2, 96.5], abs=0.7)
    assert percent(letters.NETWORK, 5) == pytest.approx([99.9, 99.6], abs=0.4)
    softmax, truncated = percent(letters.LINEAR, 1)
    assert softmax == pytest.approx(77.4, abs=1.5) and truncated < softmax - 25
    assert 100 * found[letters.LINEAR][1].reordered_top_1.mean == pytest.approx(softmax, abs=1)
    for model in letters.MODELS[-2:]:
        assert min(percent(model, 5)) > max(percent(letters.LINEAR, 5))
        assert 100 * found[model][1].gain[5].mean < 0.6

    linear, network, tiny, _ = (
        Markup(p).striptags() for p in pictures[-1].text["letter-findings"].split("</p>")
    )
    a, b = (round(each, 1) for each in percent(letters.LINEAR, 5))
    assert f"16 components: B is ahead at top-5, by {b - a:.1f} points" in linear
    assert "128 units" in network and "B is ahead" not in network
    assert "2 components: A is ahead" in tiny


def test_two_readers_train_each_model_once_and_a_failure_is_not_kept(monkeypatch):
    asked, pair = [], PAIR[::-1]

    def fail_slowly(dataset, keys, k, **options):
        asked.append(keys)
        yield from [tables.Progress(0, "")] * 4
        raise ArithmeticError

    monkeypatch.setattr(tables, "compare", fail_slowly)
    monkeypatch.setattr(letters, "TURN_SECONDS", -1)
    first, second = letters.letter_results(*pair), letters.letter_results(*pair)
    assert [next(reader).text for reader in (first, second, first, second)] == [{}] * 4
    assert asked == [pair]
    for reader, error in ((first, ArithmeticError), (second, RuntimeError)):
        assert "could not train" in next(reader).text["letter-progress"]
        with pytest.raises(error):
            next(reader)
    next(letters.letter_results(*pair))
    assert asked == [pair, pair]
