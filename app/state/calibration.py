"""What the reader chose in the section #calibration."""

import param

from app.state.fields import Numbers


class CalibrationState(param.Parameterized):
    mix = Numbers(
        (10, 40, 50),
        bounds=(0, 100),
        label="Blue, orange and green, in percent",
        doc="Calibration: the percentages of blue, orange and green labels, scaled to add up to 100",
    )
