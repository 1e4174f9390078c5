"""How many jobs one process runs at once, and for whom.

No key can take all of its tenant's share, and no tenant all of the process. So a caller with
nothing running starts at once, however much others have queued. Erasures do not count.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from exes_platform.jobs.board import Lane
from exes_platform.jobs.leases import Barred, Claim

_MORE_FOR_A_TENANT = 3
_TENANTS_IN_FULL = 3
_NEWCOMERS = 16


@dataclass(frozen=True)
class Shares:
    jobs: int
    """The most jobs that one key may run at once."""
    bulk_jobs: int
    """How many of a key's jobs may be in the bulk lane."""

    def barred(self, running: Collection[Claim]) -> Barred:
        erasing = [job.tenant for job in running if job.kind == "erasure"]
        others = [job for job in running if job.kind != "erasure"]
        share = self.jobs + _MORE_FOR_A_TENANT
        usual = _TENANTS_IN_FULL * share
        return Barred(
            _at_least(share if len(others) < usual else 1, (job.tenant for job in others)),
            _at_least(self.jobs, (job.caller for job in others)),
            _at_least(self.bulk_jobs, (job.caller for job in others if job.lane == Lane.BULK)),
            erasing,
            everyone=len(others) >= usual + _NEWCOMERS,
        )


def _at_least(count: int, names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times >= count]
