"""Real server processes on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

ROOT = Path(__file__).parents[2]
SERVE = (sys.executable, "-m", "app.commands", "serve")
COLD_SERVE = (sys.executable, "-m", "tests.browser.without_warm_up", "serve")
# -P keeps the checkout off the path, as the `panel` command does.
PANEL_SERVE = (sys.executable, "-P", "-m", "panel", "serve", "app")


def copy_project(folder):
    for package in ("app", "assets", "losses"):
        shutil.copytree(ROOT / package, folder / package)


def own_loss(folder, factor):
    """Writes a user's loss, `own`, which is softmax times `factor`. Returns its place."""
    (folder / "mine.py").write_text(f"""
import jax
assert jax.config.jax_platforms == "cpu", "imported before JAX was told to use the CPU"

def own(scores, labels, *, k):
    return -{factor} * (jax.nn.log_softmax(scores) * jax.nn.one_hot(labels, scores.shape[1])).sum(axis=1)
""")
    return f"{folder}/mine.py:own"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    log_file: Path

    @property
    def port(self):
        return urlsplit(self.url).port

    @property
    def visitors(self):
        return json.load(urllib.request.urlopen(f"{self.url}healthz"))["visitors"]

    def wait_until_idle(self):
        """After its start, a server compiles the other losses in the background."""
        eventually(lambda: psutil.Process(self.process.pid).cpu_percent(0.5) < 5, seconds=180)

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def complaints(self):
        return [line for line in self.log.splitlines() if any(word in line.lower() for word in NOISE)]


NOISE = ("traceback", "error", "warning", "exception", "failed")


def serving(*command, port=None, path="/", cwd=ROOT, env=None):
    """Run `command --port N` until the block ends, and enter it once `path` answers."""
    port = port or free_port()
    return running([*command, "--port", str(port)], f"http://localhost:{port}{path}", cwd=cwd, env=env)


@contextmanager
def running(command, url, **options):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        server = Server(process, url, Path(log.name))
        try:
            _wait_for(server)
            yield server
        finally:
            _kill_with_children(process)


def _kill_with_children(process):
    """The workers of `panel serve --num-procs` would outlive it."""
    children = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
    for each in (process, *children):
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)


def _wait_for(server, seconds=120):
    deadline = time.monotonic() + seconds
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(server.url, timeout=seconds).read()
        except urllib.error.HTTPError:
            break
        except OSError:
            time.sleep(0.01)
        else:
            return
    raise RuntimeError(f"The server did not start:\n{server.log}")
