"""The sections, in the order of the page. Each has a module of that name in app/sections."""

STORY = ("one-example", "data", "arrows", "training", "capacity", "takeaways")
# Each is a heading and a teaser, and nothing is computed or sent for it, until the reader opens it.
FURTHER = ("calibration", "losses", "luck", "real-data", "circle-problem", "circle-loss")
SECTION_IDS = (*STORY, *FURTHER, "references")
