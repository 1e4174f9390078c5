"""The thesis's baseline: every set, by rising size, until there are enough answers."""

from exes_explainer.counterfactuals.choosing import Found, choose_irreducible
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.sweeping import sweep


def exhaustive(search: Search) -> list[Found]:
    """All single edits are probed. A larger size is left as soon as the answer is settled."""
    for size in range(1, search.goal.max_edits + 1):
        if not sweep(search, size, whole=size == 1):
            break
    return choose_irreducible(search)
