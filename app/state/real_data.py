"""What the reader chose in the section #real-data."""

from dataclasses import dataclass

import param

from app.state.essay import EssayState
from app.state.uploads import Upload


@dataclass(frozen=True)
class DigitsJob:
    keys: tuple[str, str]  # of losses A and B
    k: int
    components: int


@dataclass(frozen=True)
class UploadJob:
    keys: tuple[str, str]
    k: int
    upload: Upload
    label: int | None  # the column's position, or None to guess it


Job = DigitsJob | UploadJob


class RealDataState(EssayState):
    real_k: param.Selector[int] = param.Selector(
        default=5,
        objects=list(range(1, 21)),
        label="Guesses, k",
        doc="Real data: the k to train and test for",
    )
    real_components = param.Integer(
        default=2, bounds=(1, 64), label="Capacity", doc="Real data: principal components of the digits"
    )
    real_code: param.Selector[str] = param.Selector(
        default="b", objects=["a", "b"], label="Code for", doc="Real data: the loss that the code uses"
    )

    # These have no `doc`, which keeps them out of links.
    arriving = param.Parameter(default=None)  # replaces `upload` only once it is whole
    upload = param.Parameter(default=None)
    upload_label = param.Parameter(default=None)
    cancelled_job = param.Parameter(default=None)

    def hold(self, upload: Upload | None, label: int | None = None) -> None:
        """Replace the reader's file, and every reference to it."""
        self.param.update(upload=upload, upload_label=label, arriving=None, cancelled_job=None)

    @property
    def real_job(self) -> Job | None:
        """The comparison that the settings ask for, unless the reader has cancelled that very one."""
        keys = (self.a, self.b)
        job: Job = DigitsJob(keys, self.real_k, self.real_components)
        if self.upload:
            job = UploadJob(keys, self.real_k, self.upload, self.upload_label)
        return None if job == self.cancelled_job else job

    @property
    def digits_job(self) -> Job | None:
        return None if self.upload else self.real_job

    @property
    def upload_job(self) -> Job | None:
        return self.real_job if self.upload else None

    @property
    def code_loss(self) -> str:
        return getattr(self, self.real_code)
