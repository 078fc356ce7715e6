"""The entry point of `panel serve app`, run once for each visit."""

import sys
from pathlib import Path

from bokeh.io import curdoc

# Panel puts only app/ on the path, and takes it off again afterwards.
sys.path.insert(0, str(Path(__file__).parent.parent))

from app.page import PAGE
from app.runtime.bridge import build

build(PAGE, curdoc())
