"""One call of the Python API, which a workspace or either client can carry out."""

import inspect
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter
from typing import (
    Any,
    Concatenate,
    Protocol,
    Unpack,
    get_args,
    get_origin,
    overload,
)

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from exes_client.schemas.common import validated

# Descriptions of the parameters that are not fields of a request model.
_ABOUT = {
    "network": "The network's name.",
    "version": "A version's id.",
    "system": "The system's name.",
    "sources": "Files, folders, pandas frames or networkx graphs.",
    "log": "A file of JSON Lines or CSV, a list of searches, or a frame. By default recent works.",
    "settings": "The model's own, such as `steps=100`.",
    "job_id": "The job's `id`.",
    "key_id": "The key's `id`.",
    "token_id": "The token's `id`.",
}


@dataclass(frozen=True)
class Call[T]:
    route: str
    """The HTTP method and the path, with `{}` for each of `parts`."""
    parts: Sequence[str]
    parse: Callable[[Any], T]
    """Parses the reply's JSON or, for a job, the job's result."""
    request: Any = None
    """The body, or a GET's query string."""
    is_job: bool = False
    attached: Sequence[Any] = ()
    """An import's sources, a review's log, or the code to connect."""
    local_only: str | None = None
    """If only a workspace can run this call, the error message that a client raises."""


class _Awaiting(Protocol):
    async def aclose(self) -> None: ...


class Method[**P, T_co](Protocol):
    """Types an API method: it returns the result or, on the async client, a coroutine."""

    @overload
    def __get__(self, on: _Awaiting, owner: Any) -> Callable[P, Coroutine[Any, Any, T_co]]: ...
    @overload
    def __get__(self, on: object, owner: Any) -> Callable[P, T_co]: ...


def method[**P, T](
    *requests: type[BaseModel],
) -> Callable[[Callable[Concatenate[Any, P], Call[T]]], Method[P, T]]:
    """Turn a function that builds a `Call` into a method that passes the call to `self._run`.

    Its signature and docstring list every parameter, as the fields of `requests` describe them.
    """
    fields = {name: field for each in requests for name, field in each.model_fields.items()}

    def decorate(describe: Callable[..., Call[T]]) -> Any:
        @wraps(describe)
        def run(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            return self._run(describe(self, *args, **kwargs))

        written = inspect.signature(describe)
        parameters = [each for p in written.parameters.values() for each in _unpacked(p, fields)]
        returns = get_args(written.return_annotation)[0]
        vars(run)["__signature__"] = inspect.Signature(parameters, return_annotation=returns)
        about = _ABOUT | {name: f.description for name, f in fields.items() if f.description}
        listed = "".join(f"\n    {each.name}: {about[each.name]}" for each in parameters[1:])
        section = f"Parameters:{listed}\n\n" if listed else ""
        run.__doc__ = (inspect.getdoc(describe) or "").replace("Returns:", f"{section}Returns:")
        return run

    return decorate


def _unpacked(parameter: Parameter, fields: Mapping[str, FieldInfo]) -> Iterator[Parameter]:
    if get_origin(parameter.annotation) is not Unpack:
        yield parameter
        return
    for name, hint in get_args(parameter.annotation)[0].__annotations__.items():
        plain = isinstance(default := fields[name].default, str | int | float)
        yield Parameter(
            name, Parameter.KEYWORD_ONLY, default=default if plain else None, annotation=hint
        )


def request_of[Model: BaseModel](
    model: type[Model], options: Mapping[str, Any], /, **named: Any
) -> Model:
    """Build a request, using the default for options that are None. Raises `BadInput`."""
    return validated(model, {k: v for k, v in (named | dict(options)).items() if v is not None})
