"""An event loop whose clock jumps to the next timer instead of waiting for it."""

import asyncio
import functools
import selectors


class _JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting, and no timer will wake one"
        self.now += timeout
        return super().select(0)


class _FakeClockLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _JumpingSelector()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now

    def run_in_executor(self, executor, work, *arguments):
        """The clock would not wait for a thread."""
        if executor:
            return super().run_in_executor(executor, work, *arguments)

        async def run():
            return work(*arguments)

        return self.create_task(run())


def on_fake_clock(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        with asyncio.Runner(loop_factory=_FakeClockLoop) as runner:
            runner.run(asyncio.wait_for(test(*args, **kwargs), 3600))

    return run


def now():
    return asyncio.get_running_loop().time()
