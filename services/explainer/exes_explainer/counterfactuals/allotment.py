"""How `auto` shares out a budget. Each number counts probes unless it says otherwise."""

from dataclasses import dataclass

_AMPLE = 5000


@dataclass(frozen=True)
class Allotment:
    first_round: int
    largest_round: int
    screening: int
    """For single edits, before any are combined."""
    strong_edits: int
    """A round of screening pays if it finds one of this many strongest edits."""
    patience: int
    """Rounds of screening that may fail to pay, one after another."""
    pool: int
    """How many edits to combine."""
    combining: int
    """For one round of sets of one size."""
    polishing: int
    """For more plausible answers, once there are enough."""
    proving: int
    """For sweeps that prove an answer to be the smallest."""
    exploring: int
    """For sweeps that can only turn up answers which the guided search missed."""
    last_resort: int
    """For the same, when the guided search found nothing."""
    strongest: int = 0
    """For the sets of one size that the strongest edits make, if the size cannot be swept."""


def allotment_for(budget: int, edits: int, cheap: bool) -> Allotment:
    """A large budget for a costly system is taken as leave to spend it."""
    if cheap or budget >= _AMPLE:
        return Allotment(
            first_round=min(128, budget // 4),
            largest_round=max(2, budget // 100),
            screening=max(budget // 25, min(1000, budget // 2)),
            strong_edits=10,
            patience=2,
            pool=150,
            combining=max(budget // 1000, min(32, budget // 16), 1),
            polishing=max(budget // 400, min(budget // 4, 100)),
            proving=budget,
            exploring=max(budget // 20, min(budget, 2000)),
            last_resort=max(budget // 4, min(budget, 2000)),
            strongest=budget // 50,
        )
    each_round = max(2, budget // 40, min(budget // 20, edits // 16))
    return Allotment(
        first_round=each_round,
        largest_round=each_round,
        screening=min(budget * 3 // 5, max(budget // 10, edits // 6)),
        strong_edits=5,
        patience=2 if edits < 10 * budget else 4,
        pool=40,
        combining=max(2, budget // 80),
        polishing=budget // 50,
        proving=budget // 5,
        exploring=budget // 20,
        last_resort=budget // 10,
    )
