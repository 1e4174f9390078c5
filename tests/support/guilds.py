"""A generated network with works, where knowing the topic tells who took part."""

from datetime import date

import numpy as np

from exes_ingest.building import Work
from tests.support.building import network_from_works

GUILDS, GUILD_SIZE = 6, 5


def guild_works(count=240, seed=0):
    """Guild g's people `g<g>p<n>` use the tags `g<g>t<n>`. Earlier guilds are the busier."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(2, GUILDS + 2)
    return [
        Work(
            f"w{number:03}",
            [f"g{guild}p{n}" for n in rng.choice(GUILD_SIZE, 2, replace=False)],
            tags=[f"g{guild}t{n}" for n in rng.choice(4, 2, replace=False)],
            day=date(2000 + number % 10, 1, 1),
        )
        for number, guild in enumerate(rng.choice(GUILDS, count, p=shares / shares.sum()))
    ]


def guild_network(extra=()):
    return network_from_works([*guild_works(), *extra], names={"newcomer": "Newcomer"})
