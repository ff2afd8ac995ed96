import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from roro_box.engines.scheduler import Job, Priority, Scheduler


@asynccontextmanager
async def held(scheduler):
    """Occupies the engines' thread, so that the steps asked for meanwhile have to queue."""
    release = threading.Event()
    blocker = asyncio.create_task(scheduler.run(Job(Priority.BACKGROUND), release.wait, 30))
    await asyncio.sleep(0)
    try:
        yield blocker
        await asyncio.sleep(0)
    finally:
        release.set()


def start(scheduler, job, done, name, steps=1):
    async def work():
        for _ in range(steps):
            await scheduler.run(job, done.append, name)

    return asyncio.create_task(work())


async def test_the_most_urgent_step_goes_first():
    scheduler, done = Scheduler(), []
    async with held(scheduler):
        tasks = [start(scheduler, Job(priority), done, priority) for priority in reversed(Priority)]
    await asyncio.gather(*tasks)
    assert done == list(Priority)


async def test_the_older_of_two_equal_jobs_keeps_its_place_between_steps():
    scheduler, done = Scheduler(), []
    older, newer = Job(Priority.DRAFT), Job(Priority.DRAFT)
    async with held(scheduler):
        tasks = start(scheduler, newer, done, "new", 3), start(scheduler, older, done, "old", 3)
    await asyncio.gather(*tasks)
    assert done == ["old"] * 3 + ["new"] * 3


async def test_a_job_that_is_promoted_while_it_waits_moves_up():
    scheduler, done, draft = Scheduler(), [], Job(Priority.DRAFT)
    async with held(scheduler):
        tasks = [start(scheduler, Job(Priority.PLAYBACK), done, "playback")]
        tasks.append(start(scheduler, draft, done, "draft"))
        await asyncio.sleep(0)
        draft.priority = Priority.FIRST_CLAUSE
    await asyncio.gather(*tasks)
    assert done == ["draft", "playback"]


async def test_a_cancelled_step_never_runs():
    scheduler, done = Scheduler(), []
    async with held(scheduler):
        cancelled = start(scheduler, Job(Priority.HEARING), done, "cancelled")
        kept = start(scheduler, Job(Priority.DRAFT), done, "kept")
        await asyncio.sleep(0)
        cancelled.cancel()
    await kept
    assert done == ["kept"]


async def test_the_next_step_waits_for_one_that_was_cancelled_while_running():
    scheduler, done = Scheduler(), []
    async with held(scheduler) as running:
        running.cancel()
        following = start(scheduler, Job(Priority.HEARING), done, "next")
        await asyncio.sleep(0.02)
        assert running.cancelled()
        assert done == []
    await following
    assert done == ["next"]


async def test_an_error_reaches_its_own_job_and_the_next_step_runs():
    scheduler, job = Scheduler(), Job(Priority.HEARING)
    with pytest.raises(ValueError, match="seven"):
        await scheduler.run(job, int, "seven")
    assert await scheduler.run(job, int, "111", base=2) == 7


async def test_a_hung_step_sets_off_the_watchdog():
    alarm = threading.Event()
    scheduler = Scheduler(hung_after_s=0.01, on_hang=alarm.set)
    assert await scheduler.run(Job(Priority.HEARING), alarm.wait, 30)


async def test_a_finished_step_and_a_slow_load_are_no_hang():
    alarm = threading.Event()
    scheduler = Scheduler(hung_after_s=1, on_hang=alarm.set)
    await scheduler.run(Job(Priority.HEARING), int)
    assert not await scheduler.load(lambda: alarm.wait(1.1))


async def test_the_reply_that_will_run_dry_first_is_fed_first():
    scheduler, order, now_s = Scheduler(), [], asyncio.get_running_loop().time()
    jobs = {
        "running": Job(Priority.BACKGROUND),
        "fed": Job(Priority.PLAYBACK, runs_dry_s=now_s + 100),
        "new": Job(Priority.FIRST_CLAUSE),
        "low": Job(Priority.PLAYBACK, runs_dry_s=now_s + 0.5),
        "dry": Job(Priority.PLAYBACK, runs_dry_s=now_s),
    }
    await asyncio.gather(*(scheduler.run(job, order.append, name) for name, job in jobs.items()))
    assert order == ["running", "dry", "low", "new", "fed"]
