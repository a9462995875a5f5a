"""An event loop on a thread of its own, for a fake inside a program that is not asynchronous."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from typing import Any, ParamSpec, TypeVar

Loop = asyncio.AbstractEventLoop
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


@contextmanager
def background_loop(name: str) -> Iterator[Loop]:
    """On leaving, the loop's remaining tasks are cancelled and its worker threads joined."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()

    def turn() -> None:
        with runner:
            loop.run_forever()

    thread = threading.Thread(target=turn, name=name, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


def run_on(loop: Loop, work: Coroutine[Any, Any, Result], seconds: float | None = None) -> Result:
    """The time limit is kept by the calling thread, because freezegun stops the loop's clock."""
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result(seconds)
    finally:
        future.cancel()


def bound_to(loop: Loop, function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """`function`, made to run on the loop's thread whichever thread calls it."""

    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        async def perform() -> Result:
            return function(*arguments, **keywords)

        return run_on(loop, perform())

    return call


@contextmanager
def entered_on(loop: Loop, context: AbstractAsyncContextManager[Result]) -> Iterator[Result]:
    stack = AsyncExitStack()
    try:
        yield run_on(loop, stack.enter_async_context(context))
    finally:
        run_on(loop, stack.aclose())
