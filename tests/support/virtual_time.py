"""An event loop in which waiting takes no time."""

import asyncio
import selectors


class _Skipper(selectors.SelectSelector):
    now = 0.0
    on_step = None

    def select(self, timeout=None):
        assert timeout is not None, "everything waits for ever"
        self.now += max(timeout, 1e-7)  # never nothing, or a rounding error could stall time
        if self.on_step:
            self.on_step()
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipper = _Skipper()
        super().__init__(self._skipper)
        self.errors = []
        self.set_exception_handler(lambda _, context: self.errors.append(context))

    def time(self):
        return self._skipper.now

    def run_steps(self, count):
        """A step is one turn of the loop, so nothing can come between two but a kill."""
        left = iter(range(count - 1))
        self._skipper.on_step = lambda: next(left, None) is None and self.stop()
        self.run_forever()
        self._skipper.on_step = None

    def run_in_executor(self, executor, work, *args):
        done = self.create_future()
        try:
            done.set_result(work(*args))
        except Exception as error:
            done.set_exception(error)
        return done
