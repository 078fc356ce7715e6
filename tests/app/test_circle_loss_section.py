import pytest

from app.sections import circle_loss
from losses.experiments.embeddings import Options


@pytest.mark.parametrize(
    ("gamma", "margin", "has_gap"), [(80, 0.4, True), (80, 1, False), (1, 0.4, True), (80, 0.02, False)]
)
def test_a_gap_in_the_shading_is_named_only_where_there_is_one(gamma, margin, has_gap):
    update = circle_loss.landscape(Options(float(gamma), float(margin), "similarity"))
    patches = [
        shape
        for shape in update.figures["distances"].shapes
        if shape["kind"] == "area" and shape["y"].min() < 1.97
    ]
    assert ("gap in the shading" in update.text["cl-form"]) == has_gap == (len(patches) > 1)
