"""The command without its half minute of compiling in the background: it compiles only what a test uses."""

import sys

from app.commands.__main__ import main
from app.sections import warm_up

warm_up.in_the_background = lambda: None
sys.exit(main())
