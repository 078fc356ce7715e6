"""What the reader chose in the section #real-data."""

from dataclasses import dataclass

import param

from app.state.essay import EssayState
from app.state.uploads import Upload

DIGIT_CLASSES = 10


@dataclass(frozen=True)
class DigitsJob:
    keys: tuple[str, str]  # of losses A and B
    k: int
    components: int

    @property
    def name(self) -> str:
        """The same in every session, so that a browser can say which job's result it shows."""
        return f"digits {self.keys} {self.k} {self.components}"


@dataclass(frozen=True)
class UploadJob:
    keys: tuple[str, str]
    k: int
    upload: Upload
    roles: str  # a letter for each column: the label, dropped, kept, or none of these
    is_large: bool

    @property
    def name(self) -> str:
        return f"upload {self.keys} {self.k} {self.roles}"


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
    real_resumed = param.Boolean(default=False)  # the browser has said what it shows; until then nothing runs
    real_resting = param.Boolean(default=False)  # nothing is to run: it was cancelled, or its result is shown
    arriving = param.Parameter(default=None)  # replaces `upload` only once it is whole
    upload = param.Parameter(default=None)
    upload_roles = param.String(default="")
    upload_is_large = param.Boolean(default=False)
    upload_classes = param.Integer(default=0)  # 0 until it has been read

    def hold(self, upload: Upload | None, roles: str = "", is_large: bool = False) -> None:
        """Replace the reader's file, and every reference to it."""
        self.param.update(
            upload=upload, upload_roles=roles, upload_is_large=is_large, arriving=None, real_resting=False
        )

    @param.depends("a", "b", "real_k", "real_components", "upload_roles", watch=True)
    def _wake_real_job(self) -> None:
        self.real_resting = False

    @property
    def real_job(self) -> Job | None:
        """The comparison that the settings ask for, if it is to run."""
        job: Job = DigitsJob((self.a, self.b), self.real_k, self.real_components)
        if self.upload:
            job = UploadJob(job.keys, job.k, self.upload, self.upload_roles, self.upload_is_large)
        return job if self.real_resumed and not self.real_resting else None

    @property
    def digits_job(self) -> Job | None:
        return None if self.upload else self.real_job

    @property
    def small_upload_job(self) -> Job | None:
        return self.real_job if self.upload and not self.upload_is_large else None

    @property
    def large_upload_job(self) -> Job | None:
        return self.real_job if self.upload and self.upload_is_large else None

    @property
    def code_loss(self) -> str:
        return getattr(self, self.real_code)

    @property
    def code_k(self) -> int:
        """The k that is compared: less than the number of classes."""
        classes = self.upload_classes if self.upload else DIGIT_CLASSES
        return min(self.real_k, classes - 1) if classes > 1 else self.real_k
