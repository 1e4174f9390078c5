"""One call of the Python API, in a form that a workspace or either client can carry out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from exes_core.progress import Progress

if TYPE_CHECKING:
    from exes.operations import Operations

T = TypeVar("T")


@dataclass(frozen=True)
class HttpCall(Generic[T]):
    method: str
    path: str
    parse: Callable[[Any], T]
    """Of the reply's JSON or, for a job, of its result."""
    request: BaseModel | None = None
    """The body, or a GET's query string."""
    is_job: bool = False
    uploads: Sequence[Any] = ()


@dataclass(frozen=True)
class Call(Generic[T]):
    in_process: Callable[["Operations", Progress], T]
    over_http: HttpCall[T] | str
    """Or a sentence on why a server cannot do it."""


def path_of(*parts: str) -> str:
    """Each part stays one segment, whatever it holds."""
    return "/v1/" + "/".join(quote(part, safe="").replace(".", "%2E") for part in parts)


def given(options: Mapping[str, Any], **named: Any) -> dict[str, Any]:
    return {key: value for key, value in (named | dict(options)).items() if value is not None}
