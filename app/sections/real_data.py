"""Losses A and B on a table with many classes: the digits, or the reader's own."""

import time
from base64 import b64decode
from collections.abc import Iterator
from typing import TYPE_CHECKING

from app.figures.comparison_charts import accuracy_by_k, gain_by_k
from app.runtime import compiling
from app.runtime.config import uploads_enabled
from app.runtime.jobs import Lane
from app.runtime.messages import Update
from app.sections.section import Section
from app.state import State
from app.state.real_data import DigitsJob, Job, UploadJob
from app.state.uploads import PIECE_BYTES, Refused, Upload
from losses.catalog import CATALOG

# The functions import `losses.tables` themselves, since it brings pandas and SciPy with it.
if TYPE_CHECKING:
    from losses.tables import Comparison, Dataset

PROGRESS_SECONDS = 0.2
TABLES = Lane("tables", running=2, waiting=8, around_step=compiling.unwritten)
# Apart from TABLES, where a second's work would wait behind uploads that take minutes.
DIGITS = Lane("digits", running=2, waiting=100)


def _facts() -> dict[str, object]:
    state = State()
    return {"uploads": uploads_enabled(), "loss": CATALOG[state.code_loss], "k": state.real_k}


section = Section("real-data", further=True, facts=_facts)


@section.view(keep=32)
def code(code_loss: str, real_k: int) -> Update:
    return Update(text={"real-code": section.prose.snippet(CATALOG[code_loss], real_k)})


@section.view(keep=1, lane=DIGITS)
def limits() -> Iterator[Update]:
    from losses.tables import PAGE_LIMITS

    words = section.prose.limits(PAGE_LIMITS)
    bounds = {"megabytes": PAGE_LIMITS.megabytes, "pieceBytes": PIECE_BYTES}
    yield Update(text={"real-limits": words}, data={"limits": bounds})


@section.view()
def source(upload: Upload | None) -> Update:
    return Update(text={"real-account": ""}, data={"source": "upload" if upload else "digits"})


@section.view()
def opening(real_job: Job | None) -> Update:
    """Clear what no longer holds, before the new job has its turn."""
    text = dict.fromkeys(("real-verdict", "real-scores", "real-examples", "real-k-note"), "")
    if real_job is None:
        return Update(text=text | {"real-status": "Cancelled."}, data={"phase": "cancelled"})
    return Update(text=text | {"real-status": "Starting…"}, data={"phase": "running", "progress": 0})


@section.view(keep=32, lane=DIGITS, status="real-status")
def on_digits(digits_job: DigitsJob) -> Iterator[Update]:
    from losses import tables

    yield from _compare(tables.digits(digits_job.components), digits_job)


@section.view(lane=TABLES, status="real-status")
def on_upload(upload_job: UploadJob) -> Iterator[Update]:
    """Each job parses the file anew, so that between jobs a reader holds its bytes and nothing more."""
    from losses import tables

    yield Update(text={"real-status": "Reading the file…", "real-account": ""})
    try:
        table = tables.parse_table(upload_job.upload.data, tables.PAGE_LIMITS)
        guessed = upload_job.label not in range(len(table.columns))
        label = table.guessed_label if guessed else table.columns[upload_job.label or 0]
        names = [_short(name) for name in table.columns]
        yield Update(data={"columns": {"names": names, "label": table.columns.index(label)}})
        dataset = tables.select(table, label, tables.PAGE_LIMITS)
        del table
        yield Update(text={"real-account": section.prose.account(dataset, guessed)})
        yield from _compare(dataset, upload_job)
    except tables.TableError as error:
        yield Update(text={"real-status": str(error)}, data={"phase": "failed"})
    except Exception as error:
        yield Update(
            text={"real-status": "The server could not finish this table."}, data={"phase": "failed"}
        )
        # A library's message may quote the file, so the log gets only the kind of error and where it arose.
        raise RuntimeError(type(error).__name__).with_traceback(error.__traceback__) from None


def _compare(dataset: "Dataset", job: Job) -> Iterator[Update]:
    from losses import tables

    classes = len(dataset.class_names)
    k = min(job.k, classes - 1)
    note = f"With {classes} classes, {job.k} guesses cannot miss, so this uses k = {k}." if k < job.k else ""
    yield Update(text={"real-status": "Training…", "real-k-note": note})
    due = time.monotonic() + PROGRESS_SECONDS
    for step in tables.compare(dataset, job.keys, k):
        if isinstance(step, tables.Comparison):
            yield _result(dataset, step, job)
        elif time.monotonic() >= due:
            yield Update(text={"real-status": f"{step.stage}…"}, data={"progress": step.fraction})
            due = time.monotonic() + PROGRESS_SECONDS


def _result(dataset: "Dataset", comparison: "Comparison", job: Job) -> Update:
    from losses import tables

    image, source = None, "An uploaded table"
    if isinstance(job, DigitsJob):
        image, source = tables.digit_image, f"Handwritten digits, capacity {job.components}"
    return Update(
        figures={"real-accuracy": accuracy_by_k(comparison), "real-gain": gain_by_k(comparison)},
        text={
            "real-status": f"Tested on all {len(dataset.labels):,} rows.",
            "real-source": source,
            "real-verdict": comparison.verdict,
            "real-scores": section.prose.scores(comparison),
            "real-examples": section.prose.examples(comparison, image, _short),
        },
        data={"csv": tables.to_csv(dataset, comparison), "progress": 1, "phase": "finished"},
    )


def _short(name: str) -> str:
    """A name from the file as the report on reading gives it, less the quotation marks."""
    from losses.tables.wording import quoted

    return quoted(name)[1:-1]


@section.action
def receive(state: State, size: int, offset: int, piece: str, label: int | None) -> Update:
    """Take one piece of a file, in base64. Until the last, the reader keeps the table they had."""
    from losses.tables import PAGE_LIMITS, TableError

    try:
        if not uploads_enabled():
            raise Refused("Uploads are switched off on this server.")
        if offset == 0:
            PAGE_LIMITS.check_size(size)
            state.arriving = Upload(int(size))
        if state.arriving is None or state.arriving.received != offset:
            raise Refused("The file did not arrive whole. Choose it again.")
        state.arriving.append(b64decode(piece))
    except (Refused, TableError) as error:
        state.arriving = None
        return Update(data={"receipt": {"refusal": str(error)}})
    received = state.arriving.received
    if received == state.arriving.size:
        state.hold(state.arriving, _position(label))
    return Update(data={"receipt": {"received": received}})


@section.action
def stop_sending(state: State) -> None:
    state.arriving = None


@section.action
def use_digits(state: State) -> None:
    state.hold(None)


@section.action
def choose_label(state: State, position: int) -> None:
    state.upload_label = _position(position)


@section.action
def cancel(state: State) -> None:
    state.cancelled_job = state.real_job or state.cancelled_job


@section.action
def run_again(state: State) -> None:
    state.cancelled_job = None


def _position(label: object) -> int | None:
    return label if isinstance(label, int) else None
