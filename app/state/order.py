"""The sections, in the order of the page. Each has a module of that name in app/sections."""

SECTION_IDS = (
    "one-example",
    "data",
    "arrows",
    "training",
    "capacity",
    "takeaways",
    "calibration",
    "losses",
    "luck",
    "real-data",
    "circle-problem",
    "circle-loss",
    "references",
)
