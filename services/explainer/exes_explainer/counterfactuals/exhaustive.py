"""The thesis's baseline: every set, by rising size, until there are enough answers."""

from exes_explainer.counterfactuals.choosing import Found, choose_irreducible
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.sweeping import sweep


def exhaustive(search: Search) -> list[Found]:
    for size in range(1, search.goal.max_edits + 1):
        if not sweep(search, size):
            break
    return choose_irreducible(search)
