"""What the reader chose in the section #losses."""

import param

from app.state.fields import Numbers

SCORE_LIMIT = 4
OPENING_SCORES = (0.5, 2.5, 1.5, 1, 0, -0.3, -0.8, -1.5, -2, -3)


class TenScoresState(param.Parameterized):
    scores = Numbers(
        OPENING_SCORES,
        bounds=(-SCORE_LIMIT, SCORE_LIMIT),
        label="Scores",
        doc="Ten scores: the true class's, then its rivals'",
    )
    scores_k = param.Integer(
        default=3,
        bounds=(1, len(OPENING_SCORES) - 1),
        label="k, for ten scores",
        doc="Ten scores: the k of both losses",
    )
