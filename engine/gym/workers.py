"""An object that lives in a process of its own. Compiled systems hold Python's lock, so threads would not do."""

import contextlib
import inspect
import multiprocessing
import signal
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from engine.errors import EngineError

_PATIENCE = 5.0  # seconds for which a worker may take to end


def _serve(make: Callable[[], object], connection: Any, parents_end: Any) -> None:
    parents_end.close()  # or this process would not notice if its parent died
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    served = None
    with contextlib.suppress(EOFError, ConnectionError):
        while request := connection.recv():
            name, arguments = request
            try:
                served = make() if served is None else served
                member = getattr(served, name)
                connection.send((None, member if arguments is None else member(*arguments)))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                connection.send((error, None))


class Worker:
    """It stands for what `make` returns, which is a `cls`. `ask` does not wait, and `answer` does."""

    def __init__(self, cls: type, make: Callable[[], object], start_method: str | None) -> None:
        self._cls = cls
        self._unanswered = 0
        context: Any = multiprocessing.get_context(start_method)
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(make, theirs, self._connection), daemon=True)
        # A daemon, such as Gymnasium's own worker, may start no process, lest that outlive it. This one ends with it.
        this = multiprocessing.current_process()
        was_daemon, this.daemon = this.daemon, False
        try:
            self._process.start()
        finally:
            this.daemon = was_daemon
        theirs.close()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if inspect.isfunction(getattr(self._cls, name, None)):
            return partial(self._call, name)
        self._send((name, None))
        return self.answer()

    def ask(self, method: str, *arguments: object) -> None:
        self._send((method, arguments))

    def answer(self) -> Any:
        """To the last thing that it was asked."""
        try:
            while self._unanswered:
                error, result = self._connection.recv()
                self._unanswered -= 1
        except (EOFError, ConnectionError):
            raise self._lost() from None
        if error:
            raise error
        return result

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.send(None)
        self._connection.close()
        self._process.join(_PATIENCE)
        self._process.kill()

    def _call(self, method: str, *arguments: object) -> Any:
        self.ask(method, *arguments)
        return self.answer()

    def _send(self, request: object) -> None:
        try:
            self._connection.send(request)
        except OSError:
            raise self._lost() from None
        self._unanswered += 1

    def _lost(self) -> EngineError:
        self._process.join(_PATIENCE)
        advice = 'a program that starts workers needs `if __name__ == "__main__":` round its work'
        return EngineError(f"a worker has ended, with the code {self._process.exitcode}; {advice}")
