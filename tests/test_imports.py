"""Imports run one way."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each room, and the others that it may import.
ROOMS = {
    "losses": set(),
    "app.runtime": {"assets"},
    "app.state": {"losses", "assets"},
    "app.figures": {"losses"},
    "app.sections": {"app.runtime", "app.state", "app.figures", "losses", "assets"},
    "app.page": {"app.runtime", "app.state", "app.sections", "losses", "assets"},
    "app.main": {"app.page", "app.runtime"},
    "app.app_hooks": {"app.page", "app.runtime"},
    "app.commands": {"app.page", "app.runtime", "losses"},
    "assets": set(),
}
SCRIPT_ROOMS = {"runtime": {"runtime"}, "figures": {"runtime", "figures"}}


def room_of(module):
    return next((room for room in ROOMS if f"{module}.".startswith(f"{room}.")), None)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_module_is_in_a_room_and_imports_only_what_that_room_may():
    paths = [path for package in ("app", "losses") for path in (ROOT / package).rglob("*.py")]
    paths.remove(ROOT / "app/__init__.py")
    for path in paths:
        room = room_of(".".join(path.relative_to(ROOT).with_suffix("").parts))
        assert room, f"{path} is in no room"
        assert set(map(room_of, imports_of(path))) - {None, room} <= ROOMS[room], path
        if room == "losses":
            assert not [name for name in imports_of(path) if name.startswith(("panel", "bokeh"))], path


@pytest.mark.parametrize("room", SCRIPT_ROOMS)
def test_scripts_import_one_way_too(room):
    sources = [path.read_text("utf-8") for path in (ROOT / "assets/scripts" / room).glob("*.js")]
    assert set(re.findall(r'"essay/(\w+)', "".join(sources))) == SCRIPT_ROOMS[room]
