"""Build the inverted index of a network's works.

A document is a work's title, text and tags, or one member's own text. Documents are indexed in
segments, so that memory stays bounded however many there are.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from exes_core.arrays import Array, Ints, Texts, gather_runs, offsets_of
from exes_core.bundle import Bundle
from exes_core.interrupts import checkpoint
from exes_core.origin import Records, run_numbers
from exes_core.text.words import BREAK, TERM_BITS, pairs_of, terms_of, terms_of_tag

K1, B = 0.9, 0.75
_TITLE_REPEATS = 2
_DOCUMENT_BITS = 64 - TERM_BITS
_SEGMENT_BYTES = 2**24


class _Stream(NamedTuple):
    """Terms in the order written, each with the number of its document."""

    terms: Array
    documents: Ints


def build_index(records: Records) -> Bundle:
    works, people = run_numbers(records.member_offsets), records.member_ids
    # Someone's contributions to one work are adjacent, and count as one entry.
    firsts = np.flatnonzero(np.diff(works, prepend=-1) | np.diff(people, prepend=-1))
    bounds = records.member_texts.offsets[np.append(firsts, len(people))]
    written = np.flatnonzero(np.diff(bounds))
    own_documents = np.full(len(firsts), len(records) + len(written), np.int32)
    own_documents[written] = len(records) + np.arange(len(written))

    def of_works(rows: Ints) -> Iterator[_Stream]:
        yield from [_words(records.titles.take(rows))] * _TITLE_REPEATS
        yield _words(records.texts.take(rows))
        yield _tokens(records, rows)

    def of_entries(rows: Ints) -> Iterator[_Stream]:
        runs = np.append(firsts, len(people))
        offsets, parts = gather_runs(runs, np.arange(len(people)), written[rows])
        stream = _words(records.member_texts.take(parts))
        yield _Stream(stream.terms, run_numbers(offsets)[stream.documents])

    sizes = (
        np.diff(records.texts.offsets)
        + np.diff(records.titles.offsets)
        + 8 * np.diff(records.token_offsets)
    )
    segments, norms = [], []
    for streams, sized in ((of_works, sizes), (of_entries, np.diff(bounds)[written])):
        some = [_segment(streams(rows), len(rows)) for rows in _stretches(sized)]
        lengths = np.concatenate([np.zeros(0), *(each["lengths"] for each in some)])
        norms.append(K1 * (1 - B + B * lengths / (lengths.sum() / max(len(lengths), 1) or 1)))
        segments += some
    arrays = {
        "first_terms": offsets_of([len(each["terms"]) for each in segments]),
        "first_documents": offsets_of([len(each["lengths"]) for each in segments]),
        "norms": np.concatenate(norms).astype(np.float32),
        "entry_offsets": offsets_of(np.bincount(works[firsts], minlength=len(records))),
        "people": people[firsts],
        "own_documents": own_documents,
        "dates": np.fmax.reduceat(records.member_dates, firsts),
    }
    for name in ("terms", "sizes", "documents", "counts"):
        arrays[name] = np.concatenate([each.pop(name) for each in segments])
    arrays["starts"] = offsets_of(arrays.pop("sizes"))
    return Bundle(arrays)


def _stretches(sizes: Ints) -> Iterator[Ints]:
    ends, start = np.cumsum(sizes), 0
    while start < len(sizes):
        fitting = np.searchsorted(ends, ends[start] + _SEGMENT_BYTES, side="right")
        yield np.arange(start, start := int(min(fitting, start + 2**_DOCUMENT_BITS)))


def _segment(streams: Iterable[_Stream], count: int) -> dict[str, Array]:
    """Its terms in order, how many documents have each, those documents, and how often they do."""
    checkpoint()
    keys = []
    for terms, documents in streams:
        pairs = pairs_of(terms) * (documents[:-1] == documents[1:])
        for each, owners in ((terms, documents), (pairs, documents[1:])):
            kept = each != BREAK
            keys.append(each[kept] << _DOCUMENT_BITS | owners[kept].astype(np.uint64))
    postings, counts = np.unique(np.concatenate(keys), return_counts=True)
    terms, sizes = np.unique(postings >> _DOCUMENT_BITS, return_counts=True)
    documents = postings.astype(np.uint16)
    return {
        "terms": terms,
        "sizes": sizes.astype(np.int32),
        "documents": documents,
        "counts": np.minimum(counts, 255).astype(np.uint8),
        "lengths": np.bincount(documents, counts, count),
    }


def _words(texts: Texts) -> _Stream:
    """Python sees each distinct stretch between spaces only once."""
    chunks = pc.utf8_split_whitespace(texts.to_arrow())
    coded = chunks.flatten().dictionary_encode()
    lists = list(map(terms_of, coded.dictionary.to_pylist()))
    return _spelt_out(lists, coded.indices.to_numpy(), run_numbers(chunks.offsets.to_numpy()))


def _tokens(records: Records, rows: Ints) -> _Stream:
    """Tags. And the words of a work whose text was not kept, which is all that is left of it."""
    offsets, tokens = gather_runs(records.token_offsets, records.token_ids, rows)
    works = run_numbers(offsets)
    wanted = records.tagged[rows] | (np.diff(records.texts.offsets)[rows] == 0)
    kept = wanted[works] & (
        np.arange(len(works)) - offsets[works] >= records.title_lengths[rows][works]
    )
    used, codes = np.unique(tokens[kept], return_inverse=True)
    lists = [
        terms_of(records.tokens[each])
        if records.stems[each]
        else terms_of_tag(records.tokens[each])
        for each in used.tolist()
    ]
    return _spelt_out(lists, codes, works[kept])


def _spelt_out(lists: list[list[int]], codes: Ints, documents: Ints) -> _Stream:
    every = np.fromiter(chain.from_iterable(lists), np.uint64)
    offsets, terms = gather_runs(offsets_of(list(map(len, lists))), every, codes)
    return _Stream(terms, np.repeat(documents, np.diff(offsets)))
