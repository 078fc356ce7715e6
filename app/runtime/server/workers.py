"""Several processes on one port. A visit lives wholly on its websocket, so any of them can take it."""

import logging
import multiprocessing
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

log = logging.getLogger(__name__)


def supervise(work: Callable[[], None], count: int) -> int:
    """Replace a worker that is killed. One that ends by itself would do so again, and ends them all."""

    def start() -> BaseProcess:
        worker = multiprocessing.get_context("spawn").Process(target=work)  # JAX hangs after a fork
        worker.start()
        return worker

    workers: list[BaseProcess] = []
    try:
        workers.extend(start() for _ in range(count))
        while True:
            wait([worker.sentinel for worker in workers])
            for index, worker in enumerate(workers):
                if worker.exitcode is None:
                    continue
                if worker.exitcode >= 0:
                    return worker.exitcode
                log.warning("A worker was ended by signal %d. Starting another.", -worker.exitcode)
                time.sleep(1)  # in case it is killed as it starts, again and again
                workers[index] = start()
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()
