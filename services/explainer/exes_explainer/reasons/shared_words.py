"""The words of a search that a work uses."""

from exes_core.edits.focus import Focus
from exes_core.retrieval.index import WorkIndex
from exes_core.text.words import TOKEN, term_of, terms_of

_MOST_WORDS = 3


def unseen_words(focus: Focus, work: int, person: int) -> list[str]:
    """The most telling that the work, or the person's part of it, uses. None if its title shows
    most of them."""
    network = focus.network
    if network.origin is None:
        return []
    records, index = network.origin.records, WorkIndex.of(network)
    skills = " ".join(network.skill_names[skill] for skill in focus.asked.tolist())
    asked = TOKEN.findall(focus.query.text or skills)
    words = {term: word for word in asked if (term := term_of(word))}
    entries = range(records.member_offsets[work], records.member_offsets[work + 1])
    own = [records.member_texts[each] for each in entries if records.member_ids[each] == person]
    title, topical = set(terms_of(records.titles[work])), set(terms_of(skills))
    body = terms_of(" ".join([records.texts[work], *records.tags_of(work), *own]))
    used = words.keys() & title.union(body)
    best = sorted(used, key=lambda term: (term not in topical, index.documents_with(term), term))
    best = best[:_MOST_WORDS]
    if 2 * len(title.intersection(best)) > len(best):
        return []
    return [word for term, word in words.items() if term in best]
