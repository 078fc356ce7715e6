"""The essay's prose, styles, browser scripts and images."""

from pathlib import Path

ROOT = Path(__file__).parent


def read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def read_all(folder: str, suffix: str) -> dict[str, str]:
    """The files under a folder, by their paths within it, in the order of those."""
    root = ROOT / folder
    return {
        path.relative_to(root).as_posix(): path.read_text("utf-8")
        for path in sorted(root.rglob(f"*{suffix}"))
    }
