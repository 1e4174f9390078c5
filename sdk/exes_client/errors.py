"""All ExES errors. Each class maps to an HTTP status and a stable code."""

import difflib
from collections.abc import Iterable


class ExesError(Exception):
    """Base of every error that ExES raises on purpose. The message is meant for the user."""

    status = 500
    code = "error"


class BadInput(ExesError):
    status = 422
    code = "bad_input"


class TooLarge(BadInput):
    status = 413
    code = "too_large"


class TooSlow(ExesError):
    status = 408
    code = "too_slow"


class NotFound(ExesError):
    status = 404
    code = "not_found"


class Unauthorized(ExesError):
    status = 401
    code = "unauthorized"


class Forbidden(ExesError):
    status = 403
    code = "forbidden"


class Conflict(ExesError):
    """The request is well formed, but what is stored does not allow it."""

    status = 409
    code = "conflict"


class NotTrained(Conflict):
    code = "not_trained"


class Erased(ExesError):
    """The resource was deleted when a person was erased."""

    status = 410
    code = "erased"


class QueueFull(ExesError):
    status = 429
    code = "queue_full"


class TooManyQuestions(ExesError):
    """A subject has used up their daily quota of questions."""

    status = 429
    code = "too_many_questions"


class SystemFault(ExesError):
    """The system being explained misbehaved, so nothing it said can be trusted."""

    status = 502
    code = "system_fault"


class Unavailable(ExesError):
    """A service or database that ExES needs is down. Trying again later may work."""

    status = 503
    code = "unavailable"


class Damaged(ExesError):
    """A stored file is missing, or does not match its checksum."""

    code = "damaged"


class StorageFull(ExesError):
    status = 507
    code = "storage_full"


class Overtaken(Conflict):
    """An erasure changed the network while the request was checked. Nothing was recorded."""


class Cancelled(ExesError):
    status = 409
    code = "cancelled"


def error_for(code: str, message: str) -> ExesError:
    """Rebuild an error that crossed a process boundary as its code and message."""
    classes = [ExesError]
    for known in classes:
        if known.code == code:
            return known(message)
        classes.extend(known.__subclasses__())
    return ExesError(message)


def did_you_mean(wanted: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest of `known`, with a leading space, or '' if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(wanted.casefold(), by_folded, n=3, cutoff=0.5)
    return f" Did you mean {quoted(by_folded[name] for name in nearest)}?" if nearest else ""


def quoted(names: Iterable[str]) -> str:
    return ", ".join(repr(name) for name in names)
