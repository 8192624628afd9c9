"""An event loop in which waiting takes no time."""

import asyncio
import selectors


class _Skipper(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits for ever"
        self.now += max(timeout, 1e-7)  # never nothing, or a rounding error could stall time
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipper = _Skipper()
        super().__init__(self._skipper)
        self.errors = []
        self.set_exception_handler(lambda _, context: self.errors.append(context))

    def time(self):
        return self._skipper.now

    def run_in_executor(self, executor, work, *args):
        done = self.create_future()
        try:
            done.set_result(work(*args))
        except Exception as error:
            done.set_exception(error)
        return done
