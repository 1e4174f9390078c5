"""Name a system to another process, and open one that another process named."""

from collections.abc import Callable
from dataclasses import asdict

from pydantic import TypeAdapter

from exes.loading import SystemRef
from exes.operations import Operations
from exes_platform.transport.systems import OpenSystem
from exes_platform.transport.wire import Target

_REFS = TypeAdapter(SystemRef)


def target_of(tenant: str, ref: SystemRef) -> Target:
    return Target(tenant, asdict(ref))


def opener(operations: Callable[[str], Operations]) -> OpenSystem:
    return lambda target: operations(target.tenant).loader.system(
        _REFS.validate_python(target.system)
    )
