"""Turn a draft into a network: decide who stays, and put everything in one canonical order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_client.errors import BadInput, TooLarge, quoted
from exes_core.arrays import Bools, Floats, Ints, Texts, canonical, offsets_of
from exes_core.attributes import Attributes
from exes_core.derivation.contributions import incidence
from exes_core.derivation.terms import merge_spellings
from exes_core.network import Network
from exes_core.origin import DENIED, Origin, Recipe, Records, run_numbers
from exes_ingest.building.aliases import Aliases
from exes_ingest.building.deriving import Derivation, with_given
from exes_ingest.building.draft import NetworkDraft, WorkLog
from exes_ingest.building.report import EXAMPLES
from exes_ingest.cells.labels import without_stray_stops

GONE = -1
_LONGEST_NAME = 1000
_BOT = re.compile(
    r"""\[bot\]$ | [-_.](?:ro)?bot\d*$ | ^bot[-_] | [-_]ci$ | (?-i:[a-z]Bot(?:App)?$)
    | ^(?:dependabot|fossabot|greenkeeper|renovate|github-actions|actions-user|gitter-badger
        |bitdeli-chef|readmecritic|msftgits|microsoftopensource)$""",
    re.IGNORECASE | re.VERBOSE,
)


def assemble(draft: NetworkDraft, like: Network | None = None) -> Network:
    """Build the network. The same data gives the same network, whatever order it was read in.

    With `like`, that network's works are reused. The draft must then hold no works, and start with
    all of that network's people.
    """
    records, draft.works = draft.works.records(), WorkLog(draft)  # Frees the old log's memory.
    ids = list(draft.people)
    names = [draft.listed.get(p) or draft.names.get(p) or p for p in ids]
    staying = sorted(
        np.flatnonzero(_who_stays(draft, records, ids, names)).tolist(), key=ids.__getitem__
    )
    numbers = _renumbering(staying, len(ids))
    aliases = Aliases(draft.aliases)
    aliases.refuse_slips(chain(draft.skill_names, records.tokens))
    skill_names, skills = _given_skills(draft, numbers, len(staying), aliases)
    if like and like.origin:
        records = like.origin.records.renumbered(numbers)
    else:
        records = _tidy_tokens(_tidy_members(draft, records, numbers), aliases)
    sizes = np.diff(incidence(records, len(staying)).indptr)
    origin = Origin(
        recipe=_recipe(draft, sizes, skills),
        skill_names=skill_names,
        skills=skills,
        collaborations=_given_collaborations(draft, numbers, len(staying)),
        records=records,
    )
    crowded = np.flatnonzero(sizes > origin.recipe.max_members)
    draft.report.drop(
        "works' collaborations",
        f"more than {origin.recipe.max_members} members (see max_members)",
        len(crowded),
        (records.ids[work] for work in crowded),
    )
    people = Texts.of(ids[p] for p in staying), Texts.of(names[p] for p in staying)
    network = like and with_given(like, numbers[: like.n_people], origin, *people)
    if network is None:
        levels = dict(sorted(draft.levels.items(), key=lambda level: level[::-1]))
        network = Derivation(origin).network(*people, levels)
    _check_lengths(network)
    attributes = _attributes(draft, numbers, len(staying))
    return replace(network, attributes=attributes, aliases=aliases.within(network, draft.report))


def _attributes(draft: NetworkDraft, numbers: Ints, n_people: int) -> Attributes | None:
    columns = {}
    for name, column in draft.attributes.items():
        kept = {int(numbers[p]): text for p, text in column.items() if numbers[p] != GONE}
        uses = Counter(kept.values())
        names, merged = merge_spellings(list(uses), np.array(list(uses.values()), int))
        spelt = {text: names[number] for text, number in zip(uses, merged.tolist(), strict=True)}
        columns[name] = {person: spelt[text] for person, text in kept.items()}
    return Attributes.of(n_people, columns, draft.protected) if columns else None


def _check_lengths(network: Network) -> None:
    """Reject ids and skills that are too long for any request to name."""
    for what, texts in (("id", network.person_ids), ("skill", network.skill_names)):
        for number in np.flatnonzero(np.diff(texts.offsets) > _LONGEST_NAME).tolist():
            if len(texts[number]) > _LONGEST_NAME:
                raise TooLarge(
                    f"The {what} {texts[number][:40]!r}… has over {_LONGEST_NAME} characters. "
                    "Shorten it, and check that its column is the right one."
                )


def _who_stays(draft: NetworkDraft, records: Records, ids: list[str], names: list[str]) -> Bools:
    options = draft.options
    works = np.diff(incidence(records, len(ids)).tocsc().indptr)
    asked, bots = np.zeros((2, len(ids)), bool)
    asked[[draft.people[p] for p in options.drop_people if p in draft.people]] = True
    if unknown := [p for p in options.drop_people if p not in draft.people]:
        draft.report.notes.append(
            f"In drop_people but not in the data: {quoted(unknown[:EXAMPLES])}."
        )
    if not options.keep_bots:
        for person in np.flatnonzero(works).tolist():
            bots[person] = ids[person] not in draft.listed and _is_bot(ids[person], names[person])
    stays = np.ones(len(ids), bool)
    stays[draft.removed] = False
    for leaving, reason in (
        (asked, "named in drop_people"),
        (bots, "bots (see keep_bots)"),
        (works < options.min_works, f"fewer than {options.min_works} works"),
    ):
        gone = np.flatnonzero(leaving & stays)
        busiest = gone[np.argsort(-works[gone], kind="stable")[:EXAMPLES]]
        draft.report.drop("people", reason, len(gone), (ids[p] for p in busiest))
        draft.report.left_out.update((ids[p], names[p]) for p in gone.tolist())
        stays &= ~leaving
    if not stays.any():
        raise BadInput(_why_nobody(draft, works))
    return stays


def _is_bot(person_id: str, name: str) -> bool:
    """Match only names without spaces: Bot is also a surname, and ids often contain names."""
    return person_id.endswith("[bot]") or (
        " " not in name and bool(_BOT.search(person_id) or _BOT.search(name))
    )


def _why_nobody(draft: NetworkDraft, works: Ints) -> str:
    if len(works) and works.max() < draft.options.min_works:
        return (
            f"Nobody has {draft.options.min_works} works; the most is {works.max()}. "
            "Lower min_works."
        )
    lost = "".join(f" Left out: {d.count} {d.what} ({d.reason})." for d in draft.report.dropped)
    return f"The network would have no people.{lost} Give data that names at least one."


def _renumbering(order: Sequence[int], count: int) -> Ints:
    numbers = np.full(count, GONE, np.int32)
    numbers[np.asarray(order, np.int64)] = np.arange(len(order))
    return numbers


def _given_skills(
    draft: NetworkDraft, numbers: Ints, n_people: int, aliases: Aliases
) -> tuple[Texts, csr_array]:
    nothing = (np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))
    people, skills, weights = map(np.concatenate, zip(nothing, *draft.skills, strict=True))
    stays = numbers[people] != GONE
    draft.report.drop("skills held", "the person was left out", np.count_nonzero(~stays))
    people, skills, weights = numbers[people[stays]], skills[stays], weights[stays]
    uses = np.bincount(skills, minlength=len(draft.skill_names))
    names, merged = merge_spellings(list(map(aliases.meant, draft.skill_names)), uses)
    table = _highest(people, merged[skills], weights, (n_people, len(names)))
    draft.report.drop("skills held", "repeated; the highest level is kept", len(people) - table.nnz)
    return Texts.of(names), table


def _highest(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> csr_array:
    cells = rows.astype(np.int64) * shape[1] + columns
    order = np.argsort(cells)
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    first = order[starts]
    highest = np.maximum.reduceat(values[order], starts)
    return canonical(coo_array((highest, (rows[first], columns[first])), shape=shape))


def _given_collaborations(draft: NetworkDraft, numbers: Ints, n_people: int) -> csr_array:
    def ends(batches: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
        nothing = np.empty(0, np.int32)
        one, other = map(np.concatenate, zip((nothing, nothing), *batches, strict=True))
        return numbers[one], numbers[other]

    one, other = ends(draft.collaborations)
    left = (one == GONE) | (other == GONE)
    alone = ~left & (one == other)
    given = _symmetric(one, other, n_people)
    repeated = np.count_nonzero(~left & ~alone) - given.nnz // 2
    draft.report.drop("collaborations", "a person was left out", np.count_nonzero(left))
    draft.report.drop("collaborations", "with oneself", np.count_nonzero(alone))
    draft.report.drop("collaborations", "repeated, in either direction", repeated)
    if not draft.denied_collaborations:
        return given
    return canonical(given + DENIED * _symmetric(*ends(draft.denied_collaborations), n_people))


def _symmetric(one: Ints, other: Ints, n_people: int) -> csr_array:
    valid = (one != GONE) & (other != GONE) & (one != other)
    ones = np.ones(np.count_nonzero(valid), bool)
    half = coo_array((ones, (one[valid], other[valid])), shape=(n_people, n_people)).tocsr()
    return canonical(half + half.T)


def _tidy_members(draft: NetworkDraft, records: Records, numbers: Ints) -> Records:
    members = numbers[records.member_ids]
    works = run_numbers(records.member_offsets)
    order = np.lexsort((records.member_dates.view(np.int64), members, works))
    order = order[members[order] != GONE]
    counts = np.bincount(works[order], minlength=len(records))
    ids = list(records.ids)
    empty = np.flatnonzero(counts == 0)
    draft.report.drop("works", "every member was left out", len(empty), (ids[w] for w in empty))
    kept = np.array(sorted(np.flatnonzero(counts).tolist(), key=ids.__getitem__), np.int64)
    return records.renumbered(numbers).with_entries(order, offsets_of(counts)).take(kept)


def _tidy_tokens(records: Records, aliases: Aliases) -> Records:
    """Drop unused tokens, sort the rest, and sort each work's tags."""
    read = zip(without_stray_stops(list(records.tokens)), records.stems, strict=True)
    tokens = [
        (text, stem) if aliases.meant(text) == text else (aliases.meant(text), "")
        for text, stem in read
    ]
    used = np.zeros(len(tokens), bool)
    used[records.token_ids] = True
    order = {token: n for n, token in enumerate(sorted(set(compress(tokens, used))))}
    token_ids = np.array([order.get(token, GONE) for token in tokens], np.int32)[records.token_ids]
    lengths = np.diff(records.token_offsets)
    is_tag = np.repeat(records.tagged, lengths)
    tags = token_ids[is_tag]
    token_ids[is_tag] = tags[np.lexsort((tags, run_numbers(offsets_of(lengths[records.tagged]))))]
    return replace(
        records,
        token_ids=token_ids,
        tokens=Texts.of(text for text, _ in order),
        stems=Texts.of(stem for _, stem in order),
    )


def _recipe(draft: NetworkDraft, sizes: Ints, given_skills: csr_array) -> Recipe:
    options = draft.options
    skills_from = options.skills_from
    if skills_from == "auto":
        skills_from = "tags" if given_skills.nnz else "tags_or_text"
    usual = int(np.median(sizes)) if len(sizes) else 0
    return Recipe(
        skills_from=skills_from,
        max_members=options.max_members or min(max(3 * usual, 10), 50),
        skills_per_person=options.skills_per_person,
        max_words=options.max_words,
        max_tags=options.max_tags,
        half_life_days=options.half_life_days,
    )
