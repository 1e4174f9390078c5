"""Which kinds of feature a system reads, found by taking them from someone whom it picks."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from exes_core.adapting import innermost
from exes_core.edits import COLLABORATIONS, SKILLS, WORKS, EditSets, EditTable, Family
from exes_explainer.criteria import standing
from exes_explainer.study import Study


def families_read(study: Study) -> list[Family]:
    """Works are chosen over skills where the system reads the works themselves."""
    network, own = study.network, innermost(study.case.system).traits
    held = {
        SKILLS: network.skills.nnz,
        COLLABORATIONS: network.n_collaborations,
        WORKS: network.works,
    }
    open_ = [f for f in held if held[f] and not own.responds_to.isdisjoint(f.operations)]
    if study.traits.forms_teams or not study.picked or len(open_) < 2:
        return [f for f in open_ if f is not WORKS or SKILLS not in open_]
    witness = study.picked[0]
    removals: dict[Family, ArrayLike] = {
        SKILLS: network.skills_of(witness),
        COLLABORATIONS: network.collaborators(witness),
        WORKS: network.works.of(witness) if network.works else [],
    }
    # Asked directly, the system gets a work edit without the skills that would follow from it.
    direct = replace(study.case, system=innermost(study.case.system))
    prober = study.watch(study.selection(witness), len(open_) + 1, case=direct)
    moved = {}
    for family in open_:
        edits = EditTable.of(family.removal, witness, removals[family], 0)
        change = abs(
            standing(study.read(prober, EditSets.single(edits)))[0] - standing(prober.base)
        )
        moved[family] = change * (change > prober.doubt) if len(edits) else None
    skills, works = moved.get(SKILLS) or 0, moved.get(WORKS) or 0
    by_works = works > skills and not (skills and study.case.provenance.reranks)
    # Without scores, someone far ahead may lose much and not move.
    blind = np.isnan(prober.base["score"])
    linked = COLLABORATIONS in moved and (moved[COLLABORATIONS] != 0 or blind)
    first = WORKS if by_works or SKILLS not in open_ else SKILLS
    return [first, *[COLLABORATIONS] * bool(linked)]
