"""Turn described calls into methods that keep their signatures."""

from collections.abc import Awaitable, Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args

from exes.api import access_calls, calls, question_calls
from exes.api.call import Call, HttpCall

P = ParamSpec("P")
T = TypeVar("T")


def blocking(describe: Callable[P, Call[T] | HttpCall[T]]) -> Callable[Concatenate[Any, P], T]:
    """A method that hands the call to its object's `_run`."""

    @wraps(describe)
    def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        answer: T = self._run(describe(*args, **kwargs))
        return answer

    return _with_self(method, describe)


def awaitable(
    describe: Callable[P, Call[T] | HttpCall[T]],
) -> Callable[Concatenate[Any, P], Awaitable[T]]:
    @wraps(describe)
    async def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        answer: T = await self._run(describe(*args, **kwargs))
        return answer

    return _with_self(method, describe)


def _with_self(method: T, describe: Callable[..., Any]) -> T:
    """Without this, `help()` and editors would take the first parameter for `self`."""
    shown = signature(describe)
    parameters = [Parameter("self", Parameter.POSITIONAL_ONLY), *shown.parameters.values()]
    (answer,) = get_args(shown.return_annotation)
    method.__dict__["__signature__"] = Signature(parameters, return_annotation=answer)
    return method


class BlockingMethods:
    networks = blocking(calls.networks)
    versions = blocking(calls.versions)
    systems = blocking(calls.systems)
    skills = blocking(calls.skills)
    people = blocking(calls.people)
    export = blocking(calls.export)
    search = blocking(calls.search)
    team = blocking(calls.team)
    explain = blocking(calls.explain)
    advise = blocking(question_calls.advise)
    tradeoffs = blocking(question_calls.tradeoffs)
    compare = blocking(question_calls.compare)
    rules = blocking(question_calls.rules)
    data_errors = blocking(question_calls.data_errors)
    stability = blocking(question_calls.stability)
    train = blocking(calls.train)
    import_network = blocking(calls.import_network)
    update = blocking(calls.update)
    erase = blocking(access_calls.erase)
    connect = blocking(calls.connect)
    disconnect = blocking(calls.disconnect)
    check = blocking(calls.check)
    evaluate = blocking(calls.evaluate)


class AwaitableMethods:
    networks = awaitable(calls.networks)
    versions = awaitable(calls.versions)
    systems = awaitable(calls.systems)
    skills = awaitable(calls.skills)
    people = awaitable(calls.people)
    export = awaitable(calls.export)
    search = awaitable(calls.search)
    team = awaitable(calls.team)
    explain = awaitable(calls.explain)
    advise = awaitable(question_calls.advise)
    tradeoffs = awaitable(question_calls.tradeoffs)
    compare = awaitable(question_calls.compare)
    rules = awaitable(question_calls.rules)
    data_errors = awaitable(question_calls.data_errors)
    stability = awaitable(question_calls.stability)
    train = awaitable(calls.train)
    import_network = awaitable(calls.import_network)
    update = awaitable(calls.update)
    erase = awaitable(access_calls.erase)
    connect = awaitable(calls.connect)
    disconnect = awaitable(calls.disconnect)
    check = awaitable(calls.check)
    evaluate = awaitable(calls.evaluate)
