"""Losses A and B on a table with many classes: the digits, or the reader's own."""

import time
from base64 import b64decode
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from app.figures.comparison_charts import accuracy_by_k, gain_by_k
from app.runtime import compiling
from app.runtime.config import uploads_enabled
from app.runtime.jobs import Lane
from app.runtime.messages import Update
from app.sections import letters
from app.sections.section import Section
from app.sections.table_uploads import LABEL, dataset_of, is_large
from app.state import State
from app.state.real_data import DigitsJob, Job, UploadJob
from app.state.uploads import PIECE_BYTES, Refused, Upload
from losses.catalog import CATALOG

# The functions import `losses.tables` themselves, since it brings Arrow and SciPy with it.
if TYPE_CHECKING:
    from losses.tables import Comparison, Dataset

PROGRESS_SECONDS = 0.2
# Each has a thread of its own, so a second's work never waits behind a table that takes a minute.
LARGE_TABLES = Lane("large tables", running=2, waiting=8, around_step=compiling.unwritten)
SMALL_TABLES = Lane("small tables", running=2, waiting=100, around_step=compiling.unwritten)
PREVIEWS = Lane("queued tables", running=1, waiting=100)
DIGITS = Lane("digits", running=2, waiting=100)
NO_RESULT = dict.fromkeys(("real-verdict", "real-scores", "real-examples", "real-k-note"), "")


def _facts() -> dict[str, object]:
    state = State()
    return {"uploads": uploads_enabled(), "loss": CATALOG[state.code_loss], "k": state.code_k}


section = Section("real-data", facts=_facts)
letters.register(section)


@section.view(keep=32)
def code(code_loss: str, code_k: int) -> Update:
    return Update(text={"real-code": section.prose.snippet(CATALOG[code_loss], code_k)})


@section.view(keep=1, lane=DIGITS)
def limits() -> Iterator[Update]:
    from losses.tables import PAGE_LIMITS

    words = section.prose.limits(PAGE_LIMITS)
    bounds = {"megabytes": PAGE_LIMITS.megabytes, "pieceBytes": PIECE_BYTES}
    yield Update(text={"real-limits": words}, data={"limits": bounds})


@section.view()
def greeting(real_resumed: bool) -> Update:
    """The script answers with `resume`."""
    return Update(data={} if real_resumed else {"greeting": True})


@section.view()
def clearing(real_job: Job | None) -> Update:
    """Clear what no longer holds, before the new job has its turn."""
    if real_job is None:
        return Update()
    return Update(
        text=NO_RESULT | {"real-status": "Starting…", "real-account": ""},
        data={"phase": "running", "progress": 0, "job": real_job.name, "missing": False},
    )


@section.view(keep=32, lane=DIGITS, status="real-status")
def on_digits(digits_job: DigitsJob) -> Iterator[Update]:
    from losses import tables

    yield from _compare(tables.digits(digits_job.components), digits_job)


@section.view(lane=SMALL_TABLES, status="real-status")
def on_small_upload(small_upload_job: UploadJob) -> Iterator[Update]:
    yield from _compare_upload(small_upload_job)


@section.view(lane=LARGE_TABLES, status="real-status")
def on_large_upload(large_upload_job: UploadJob) -> Iterator[Update]:
    yield from _compare_upload(large_upload_job)


@section.view(lane=PREVIEWS)
def while_queued(large_upload_job: UploadJob) -> Iterator[Update]:
    """Read a file that must wait, so that a refusal or a question does not wait with it."""
    if LARGE_TABLES.has_queue and (data := large_upload_job.upload.data):
        yield from _with_errors_told(_read(data, large_upload_job), large_upload_job)


def _compare_upload(job: UploadJob) -> Iterator[Update]:
    """Each job parses the file anew, so that between jobs a reader holds its bytes at most."""

    def steps() -> Iterator[Update]:
        data, job.upload.is_awaited = job.upload.data, False
        if data is None:
            yield Update(text={"real-status": "Sending the file again…"}, data={"missing": True})
            return
        yield Update(text={"real-status": "Reading the file…"})
        dataset = yield from _read(data, job)
        del data
        yield from _compare(dataset, job)

    return _with_errors_told(steps(), job)


def _read(data: bytes, job: UploadJob) -> Generator[Update, None, "Dataset"]:
    from losses import tables

    table = tables.parse_table(data, tables.PAGE_LIMITS)
    names = [_short(name) for name in table.columns]
    chosen = job.roles.find(LABEL) if LABEL in job.roles[: len(names)] else None
    yield Update(data={"columns": {"names": names, "label": chosen}})
    dataset = dataset_of(table, job.roles, tables.PAGE_LIMITS)
    columns = {"names": names, "label": table.columns.index(dataset.label)}
    yield Update(
        text={"real-account": section.prose.account(dataset, guessed=chosen is None)},
        data={"columns": columns, "classes": len(dataset.class_names)},
    )
    return dataset


def _with_errors_told(steps: Iterator[Update], job: UploadJob) -> Iterator[Update]:
    from losses import tables

    def ending(status: str, phase: str) -> Update:
        job.upload.failed_job = job.name
        return Update(text={"real-status": status}, data={"phase": phase})

    try:
        yield from steps
    except tables.LabelNeeded as question:
        yield ending(f"{question} Choose it under “Label column”.", "asking")
    except tables.TableError as error:
        yield ending(str(error), "failed")
    except Exception as error:
        yield ending("The server could not finish this table.", "failed")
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
            "real-verdict": section.prose.verdict(*comparison.verdict.split("\n", 1)),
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
def resume(state: State, roles: str | None, classes: int, ended_job: str) -> None:
    """Restore a new session. `roles` is None if the browser has no file, and `ended_job` is not run again."""
    # The file is asked for only when a job needs it.
    state.hold(None if roles is None else Upload(0), roles or "")
    state.param.update(real_resumed=True, upload_classes=classes)
    state.real_resting = state.real_job is not None and state.real_job.name == ended_job


@section.action
def receive(state: State, size: int, offset: int, piece: str, roles: str | None) -> Update:
    """Take one piece of a file, in base64. Until the last, the reader keeps the table they had."""
    from losses.tables import PAGE_LIMITS, TableError

    try:
        if not uploads_enabled():
            raise Refused("Uploads are switched off on this server.")
        if offset == 0 or state.arriving is None:
            PAGE_LIMITS.check_size(size)
            state.arriving = Upload(size)
        upload = state.arriving
        upload.append(offset, _decoded(piece))
    except (Refused, TableError) as error:
        state.arriving = None
        return Update(data={"receipt": {"refusal": str(error)}})
    if upload.received == upload.size:
        state.hold(upload, roles or "", is_large(upload, roles or ""))
        state.param.update(real_resumed=True, upload_classes=0)
    return Update(data={"receipt": {"received": upload.received}})


def _decoded(piece: str) -> bytes:
    try:
        return b64decode(piece, validate=True)
    except ValueError:
        raise Refused("The file was damaged on its way. Choose it again.") from None


@section.action
def stop_sending(state: State) -> None:
    state.arriving = None


@section.action
def use_digits(state: State) -> None:
    state.hold(None)


@section.action
def choose_columns(state: State, roles: str) -> None:
    if state.upload:
        state.param.update(upload_roles=roles, upload_is_large=is_large(state.upload, roles))


@section.action
def count_classes(state: State, classes: int) -> None:
    """A job cannot change the state, so what it has read comes back from the browser."""
    state.upload_classes = classes


@section.action
def cancel(state: State) -> Update:
    state.real_resting = True
    if state.upload:
        state.upload.is_awaited = False
    return Update(text=NO_RESULT | {"real-status": "Cancelled."}, data={"phase": "cancelled"})


@section.action
def leave_queue(state: State) -> None:
    """The browser's answer to a refusal or a question, unless the job has changed since."""
    if state.upload and state.real_job and state.real_job.name == state.upload.failed_job:
        state.real_resting, state.upload.is_awaited = True, False


@section.action
def run_again(state: State) -> None:
    state.real_resting = False
