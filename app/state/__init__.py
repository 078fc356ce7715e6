"""Everything a reader chose, and no widgets.

Each documented parameter is declared once. The declaration gives its control's bounds, the check on
values from the browser, its name in links and its row in the manual. One without `doc` is private.
"""

from app.state.calibration import CalibrationState
from app.state.circle_loss import CircleLossState
from app.state.display import DisplayState
from app.state.essay import EssayState
from app.state.luck import LuckState
from app.state.real_data import RealDataState
from app.state.ten_scores import TenScoresState


class State(
    CircleLossState, RealDataState, LuckState, TenScoresState, CalibrationState, DisplayState, EssayState
):
    """One reader's choices."""

    def close(self) -> None:
        """Let go of the reader's file now: the state itself is freed only when the cycle collector runs."""
        self.hold(None)


FIELDS = {name: field for name, field in State.param.objects(False).items() if field.doc and name != "name"}
