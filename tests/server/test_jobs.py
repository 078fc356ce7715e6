import asyncio
import json
import threading
import time
from itertools import count

import jax
import numpy as np
import pytest
from jax.experimental.compilation_cache.compilation_cache import reset_cache

from app.page import PAGE
from app.runtime import compiling
from app.runtime.agenda import BUSY
from app.runtime.jobs import Lane
from app.runtime.messages import FAULT, Update
from app.runtime.reader import Reader
from app.runtime.section import Section
from app.state import State


@pytest.fixture
def section(monkeypatch):
    monkeypatch.setitem(PAGE.sections, "trial", Section("trial", State, compiles_for=("k",)))
    return PAGE.sections["trial"]


async def arrive(**request):
    heard = []
    reader = Reader(PAGE, heard.append)
    await reader.answer(json.dumps({"open": ["trial"], **request}))
    return reader, heard


async def hears(heard, words):
    async with asyncio.timeout(30):
        while not any(words in message for message in heard):
            await asyncio.sleep(0.01)


def test_a_full_queue_refuses_and_a_reader_who_leaves_makes_room(section):
    lane, steps = Lane("trial", running=1, waiting=1), count()

    @section.view(lane=lane, status="status")
    def endless():
        while True:
            yield Update(text={"status": f"step {next(steps)}"})

    async def run():
        readers = []
        for words in ("step", "number 1 in the queue", BUSY):
            readers.append(await arrive())
            await hears(readers[-1][1], words)
        readers[0][0].leave()
        await hears(readers[1][1], "step")
        readers[1][0].leave()
        await hears(readers[2][1], "step")
        readers[2][0].leave()
        await asyncio.sleep(0.1)
        stopped_at = next(steps)
        await asyncio.sleep(0.1)
        assert (next(steps), lane.jobs) == (stopped_at + 1, 0)

    asyncio.run(run())


@pytest.mark.parametrize("streams", [False, True])
def test_a_fault_reaches_the_log_and_not_the_reader(section, caplog, streams):
    def plain():
        raise RuntimeError("private detail")

    def streaming():
        yield plain()

    section.view()(streaming if streams else plain)

    async def run():
        _, heard = await arrive()
        await hears(heard, FAULT)
        assert "private detail" not in "".join(heard)

    asyncio.run(run())
    assert "private detail" in caplog.text


def test_what_an_upload_compiles_is_not_written_to_disk(tmp_path):
    before = dict(jax.config.values)
    jax.config.update("jax_compilation_cache_dir", str(tmp_path))
    reset_cache()
    try:
        compiling.configure()
        triple = jax.jit(lambda x: 3 * x)
        lane = Lane("uploads", running=1, waiting=1, around_step=compiling.unwritten)
        asyncio.run(lane.advance(str(triple(np.ones(size))) for size in [7]))
        assert not list(tmp_path.iterdir())
        triple(np.ones(8))
        assert list(tmp_path.iterdir())
    finally:
        for name in ("jax_compilation_cache_dir", "jax_persistent_cache_min_compile_time_secs"):
            jax.config.update(name, before[name])
        reset_cache()


def test_the_disk_stays_closed_until_the_last_of_two_uploads_has_ended():
    def threshold():
        return jax.config.jax_persistent_cache_min_compile_time_secs

    before, first, second = threshold(), compiling.unwritten(), compiling.unwritten()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert threshold() == np.inf
    assert threshold() == before < np.inf


def test_a_job_out_of_sight_waits_until_it_is_looked_at_or_the_server_is_idle(section):
    @section.view(lane=Lane("trial", running=1, waiting=9))
    def job():
        yield Update(text={"status": "done"})

    async def keep_the_loop_busy():
        while True:
            await asyncio.sleep(0)

    async def run():
        busy = asyncio.create_task(keep_the_loop_busy())
        (scroller, scrolled), (_, unseen) = await arrive(look=[]), await arrive(look=["training"])
        await hears((await arrive(look=["trial"]))[1], "done")
        await asyncio.sleep(0.5)
        assert "done" not in "".join(scrolled + unseen)
        await scroller.answer(json.dumps({"look": ["trial"]}))
        await hears(scrolled, "done")
        assert "done" not in "".join(unseen)
        busy.cancel()
        await hears(unseen, "done")

    asyncio.run(run())


def test_in_a_crowd_a_move_that_arrives_before_its_readers_turn_replaces_the_older_one(section):
    answered = []

    @section.view()
    def plain(seed):
        answered.append(seed)
        time.sleep(0.01)
        return Update()

    async def run():
        crowd = [await arrive() for _ in range(5)]
        answered.clear()
        for seed, (reader, _) in enumerate(crowd, 1):
            reader.receive(json.dumps({"set": {"seed": str(seed)}}))
        while not answered:
            await asyncio.sleep(0)
        last, heard = crowd[-1]
        last.receive(json.dumps({"set": {"seed": "99"}}))
        await hears(heard, "seed=99")
        assert json.loads(heard[-1])[0]["reply"]["waited"] >= 40

    asyncio.run(run())
    assert answered == [1, 2, 3, 4, 99]


def test_a_view_leaves_the_event_loop_only_where_it_may_compile(section):
    on_the_loop = []

    @section.view()
    def plain(k, seed):
        on_the_loop.append(threading.current_thread() is threading.main_thread())
        return Update()

    async def run():
        reader, _ = await arrive()
        for change in ({"seed": "1"}, {"k": "1"}, {"k": "2"}):
            await reader.answer(json.dumps({"set": change}))
        await arrive()

    asyncio.run(run())
    assert on_the_loop == [False, True, False, True, True]


def test_a_view_that_names_no_attribute_of_the_state_fails_where_it_is_declared(section):
    with pytest.raises(TypeError, match="view drawing of #trial names 'sede'"):

        @section.view()
        def drawing(sede):
            return Update()


def test_a_class_larger_than_the_queue_all_get_the_result_of_one_job(section):
    runs = []

    @section.view(keep=1, lane=Lane("trial", running=1, waiting=1), status="status")
    def sweep():
        runs.append(1)
        time.sleep(0.2)
        yield Update(text={"status": "done"})

    async def run():
        for _, heard in [await arrive() for _ in range(10)]:
            await hears(heard, "done")

    asyncio.run(run())
    assert len(runs) == 1
