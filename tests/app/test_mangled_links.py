"""Links as mail programs, course sites and typists leave them."""

import html
from urllib.parse import quote

import pytest

from app.state import link

QUERY = "k=1&gaps=3,-4&seed=7&regularization=0.01"


@pytest.mark.parametrize(
    "mangled",
    [
        html.escape(QUERY),
        html.escape(html.escape(QUERY)),
        QUERY.replace("=", "%3D"),
        QUERY.replace("&", "%26"),
        quote(QUERY, safe=""),
        quote(quote(QUERY, safe=""), safe=""),
        quote(html.escape(QUERY), safe=""),
        f"?{QUERY}",
    ],
)
def test_a_mangled_link_is_read_whole(mangled):
    state, notes = link.read(mangled)
    assert (link.write(link.values_of(state)), notes) == (QUERY, [])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("sed", "seed"), ("Seed", "seed"), ("K", "k"), ("sample-size", "sample_size"), ("embedd", "embed")],
)
def test_a_near_miss_gets_a_note_with_the_name_that_was_meant(typed, meant):
    state, (note,) = link.read(f"{typed}=1&pin=3")
    assert f"“{typed}”" in note and note.endswith(f"value of {meant}?")
    assert link.write(link.values_of(state)) == "pin=3"


def test_trackers_pass_in_silence_even_if_they_hold_an_address():
    trackers = "utm_source=mail&fbclid=x&gclid=y&ref=z&s=20&t=3&si=4&source=5&id=6"
    state, notes = link.read(f"{trackers}&next={quote('/?a=b&seed=9', safe='')}")
    assert (link.write(link.values_of(state)), notes) == ("", [])
