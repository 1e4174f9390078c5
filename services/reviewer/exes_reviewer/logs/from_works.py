"""Questions for a review that has no log."""

import numpy as np

from exes_client.errors import BadInput
from exes_core.arrays import row_of
from exes_core.network import Network
from exes_reviewer.logs.lines import Line
from exes_reviewer.logs.reading import Log

_MOST_SKILLS = 5
_POOL = 2
"""Sample from the latest `_POOL * count` works."""


def log_from_works(network: Network, count: int, reads_text: bool, seed: int) -> Log:
    if (works := network.works) is None:
        raise BadInput("This network has no past works to make questions from. Give a log.")
    rng = np.random.default_rng(seed)
    usable = rng.permutation(np.flatnonzero(np.diff(works.skills.indptr)))
    # As integers, unknown dates are the earliest.
    latest = usable[np.argsort(works.dates[usable].view(np.int64), kind="stable")][-_POOL * count :]
    log, holders = Log("the recent works"), np.diff(network.holders.indptr)
    for number, work in enumerate(rng.permutation(latest)[:count].tolist(), 1):
        skills = row_of(works.skills, work)
        rarest = skills[np.argsort(holders[skills], kind="stable")[:_MOST_SKILLS]]
        text = {"text": works.titles[work]} if reads_text and works.titles[work] else {}
        question = {"query": [network.skill_names[each] for each in rarest], **text}
        log.lines.append(Line(number, question, day=works.dates[work].item()))
    log.insist_on_most()
    return log
