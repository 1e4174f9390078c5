"""The nearest names to one that is unknown. difflib would take a minute for a million."""

from collections.abc import Sequence

from exes_core.arrays import Texts

_MOST = 3


def nearest(wanted: str, ids: Texts, names: Texts) -> str:
    """A sentence, with a leading space, on the people or works whose id or name is nearest."""
    from rapidfuzz import fuzz, process

    hits = [
        hit
        for texts in (ids, names)
        for hit in process.extract(
            wanted, list(texts), scorer=fuzz.ratio, processor=str.casefold, limit=_MOST
        )
    ]
    rows = list(dict.fromkeys(hit[2] for hit in sorted(hits, key=lambda hit: -hit[1])))[:_MOST]
    named = (repr(ids[row]) + f" ({names[row][:80]})" * bool(names[row]) for row in rows)
    return f" Nearest: {', '.join(named)}."


def similar(wanted: str, names: Sequence[str]) -> list[str]:
    """Those that it may be a misspelling of, or a part of."""
    from rapidfuzz import fuzz, process, utils

    scores: dict[str, float] = {}
    for scorer, least in ((fuzz.ratio, 75), (fuzz.token_set_ratio, 100)):
        found = process.extract(
            wanted,
            names,
            scorer=scorer,
            processor=utils.default_process,
            score_cutoff=least,
            limit=50,
        )
        for name, score, _ in found:
            scores[name] = scores.get(name, 0) + score + fuzz.ratio(wanted.lower(), name.lower())
    return sorted(scores, key=lambda name: -scores[name])[:_MOST]


def misspellings(wanted: str, names: Sequence[str]) -> list[str]:
    """Those so like it that one of the two is probably a slip."""
    from rapidfuzz import fuzz, process

    found = process.extract(wanted, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=90)
    return [name for name, _, _ in found]
