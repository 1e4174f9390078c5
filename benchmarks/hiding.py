"""Hide a share of a network's skills and collaborations, and train `gcn` without them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, csr_array, triu

from exes_core.arrays import canonical, offsets_of
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.origin import run_numbers
from exes_core.progress import SILENT
from exes_ingest.building import hold_out
from exes_platform.transport.wire import pack, unpack
from exes_ranker.rankers.gcn.definition import GcnSettings
from exes_ranker.rankers.gcn.encoding import with_encoding
from exes_ranker.rankers.gcn.skills import carry, renumbering
from exes_ranker.rankers.gcn.training.recipe import train

SHARE = 0.05


@dataclass(frozen=True)
class Hidden:
    network: Network
    """What is left. It has no works, since they would give the hidden facts away."""
    skills: csr_array
    collaborations: csr_array


def hide(network: Network, seed: int) -> Hidden:
    rng = np.random.default_rng(seed)
    skills = _some(network.skills.tocoo(), rng)
    links = _some(triu(network.collaborations).tocoo(), rng)
    links = canonical(links + links.T)
    left = replace(
        network,
        skills=canonical(network.skills - skills),
        collaborations=canonical(network.collaborations - links),
        works=None,
        origin=None,
    )
    return Hidden(left, skills, links)


def blind_gcn(network: Network, hidden: Hidden, kept_at: Path) -> Bundle:
    """A `gcn` for `hidden.network`, trained on works that show none of the hidden facts."""
    if not kept_at.exists():
        scrubbed = _scrubbed(network, hidden)
        skills = scrubbed.skills @ renumbering(scrubbed, network)
        assert not skills.multiply(hidden.skills).nnz
        assert not scrubbed.collaborations.multiply(hidden.collaborations).nnz
        model = carry(train(scrubbed, GcnSettings(), 0, SILENT), scrubbed, hidden.network)
        assert model is not None
        kept_at.parent.mkdir(parents=True, exist_ok=True)
        kept_at.write_bytes(pack(model))
    return with_encoding(unpack(kept_at.read_bytes()), hidden.network)


def _some(cells: coo_array, rng: np.random.Generator) -> csr_array:
    chosen = rng.choice(cells.nnz, round(SHARE * cells.nnz), replace=False)
    places = (cells.row[chosen], cells.col[chosen])
    return canonical(coo_array((cells.data[chosen], places), cells.shape))


def _scrubbed(network: Network, hidden: Hidden) -> Network:
    """Derived again, with a person struck from each work that uses a hidden skill of theirs, and
    one of the two struck from each work that shows a hidden collaboration."""
    works, origin = network.works, network.origin
    assert works is not None and origin is not None
    named = np.array([-1 if (s := network.find_skill(t)) is None else s for t in works.terms])
    skill = named[works.term_ids]
    places = (run_numbers(works.term_offsets)[skill >= 0], skill[skill >= 0])
    uses = canonical(coo_array((np.ones(len(places[0])), places), (len(works), network.n_skills)))
    records = origin.records
    work, person = run_numbers(records.member_offsets), records.member_ids
    shown = uses[work].multiply(hidden.skills[person]).sum(axis=1)
    shown += works.members[work].multiply(triu(hidden.collaborations).tocsr()[person]).sum(axis=1)
    kept = shown == 0
    sizes = np.bincount(work[kept], minlength=len(works))
    records = replace(
        records,
        member_offsets=offsets_of(sizes),
        member_ids=person[kept],
        member_dates=records.member_dates[kept],
    )
    return hold_out(replace(network, origin=replace(origin, records=records)), sizes == 0).train
