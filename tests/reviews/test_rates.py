"""Rates beside independent libraries, and groups that are too small to show."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, selection_rate
from FairRankTune.Metrics import EXP
from hypothesis import given, settings
from hypothesis import strategies as st

import exes
from exes_reviewer.analysis.hiding import LEAST, UNKNOWN, hide_in_table, hide_small
from tests.support.organisations import organisation, reviewed


def test_rates_equal_fairlearns_for_groups_and_intersections(workspace):
    made = organisation(7, "direct", people=400, searches=80, filtered=0.5)
    made.gender[:90] = ""
    review = reviewed(workspace, made, by=["gender", "site"], budget=1000)
    rows = pd.DataFrame(
        {"gender": made.gender[person], "site": made.site[person], "picked": person in picks}
        for line, picks in zip(made.log, made.rankings(), strict=True)
        for person in range(400)
        if line.get("filters", {}).get("site", made.site[person]) == made.site[person]
    )
    assert len(review.groups) == 2 + 4 + 8 and not review.hidden
    for names in (["gender"], ["site"], ["gender", "site"]):
        known = rows[rows.gender != ""] if "gender" in names else rows
        frame = MetricFrame(
            metrics=selection_rate,
            y_true=known.picked,
            y_pred=known.picked,
            sensitive_features=known[names],
        )
        ours = [each for each in review.groups if list(each.by) == names]
        assert [each.selection_rate for each in ours] == pytest.approx(list(frame.by_group))
        assert min(each.impact_ratio for each in ours) == pytest.approx(frame.ratio())
    (unknown,) = review.unknown
    assert unknown.people == 90
    assert unknown.selection_rate == pytest.approx(rows[rows.gender == ""].picked.mean())


def test_exposure_equals_fairranktunes(workspace):
    made = organisation(8, "direct", people=120, searches=30, filtered=0)
    rankings = made.rankings(120)
    log = [
        line | {"results": [made.ids[each] for each in ranked]}
        for line, ranked in zip(made.log, rankings, strict=True)
    ]
    review = reviewed(workspace, made, budget=500)
    whole = workspace.review("org", log, by="gender", system="theirs", budget=500)
    groups = dict(enumerate(made.gender))
    for found, depth in ((whole, 120), (review, 10)):
        ratio, exposures = EXP(pd.DataFrame(rankings[:, :depth].T), groups, "MinMaxRatio")
        # It sums over rankings, where a review takes their mean.
        assert {g.by["gender"]: 30 * g.exposure for g in found.groups} == pytest.approx(exposures)
        assert min(each.exposure_ratio for each in found.groups) == pytest.approx(ratio)


def test_concentration_is_counted_from_the_picks(workspace, small):
    spread = workspace.review("org", small.log, system="theirs").concentration
    picks = np.sort(np.bincount(small.rankings().ravel(), minlength=200))
    assert spread.never_picked == np.mean(picks == 0)
    assert (spread.top_people, spread.top_share) == (2, picks[-2:].sum() / 240)


def test_a_small_group_is_nowhere_and_cannot_be_subtracted(workspace):
    made = organisation(9, people=300, searches=40)
    made.gender = made.gender.astype(object)
    made.gender[[3, 50, 51]] = "a rare value"
    review = reviewed(workspace, made)
    assert "rare" not in review.to_json() + exes.report(review)
    assert 300 - sum(each.people for each in review.groups) == LEAST
    assert [each.withheld for each in review.groups] == [False, True]
    assert review.hidden == [["gender"]]
    # Or those who are withheld could be averaged out.
    again = workspace.review("org", made.log, by="gender", system="theirs", seed=1)
    assert [g.selection_rate for g in again.groups] == [g.selection_rate for g in review.groups]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0, 0, 1, 3, 9, 10, 14, 30, 80]), min_size=12, max_size=12))
def test_no_sum_or_difference_of_published_figures_is_about_a_few(sizes):
    """Every set of unpublished cells is tried against the span of what is published."""
    values = np.array(list(product([UNKNOWN, 0, 1], [UNKNOWN, 0, 1, 2])))
    rows, columns = (hide_small(c, lambda p: p) for c in np.repeat(values, sizes, axis=0).T)
    cells = hide_in_table(rows, columns, 3, lambda people: people)
    published = [
        codes == code for codes in (rows, columns, cells) for code in {*codes} if code >= 0
    ]
    assert all(each.sum() >= LEAST for each in published)
    if not (cells >= 0).any():
        return
    atoms, counts = np.unique(np.array([*published, rows > -9]).T, axis=0, return_counts=True)
    known, small = atoms.T.astype(float), np.flatnonzero(counts < LEAST)
    for chosen in map(np.array, product([0, 1], repeat=len(small))):
        if 0 < counts[small] @ chosen < LEAST:
            wanted = np.zeros(len(counts))
            wanted[small] = chosen
            assert np.linalg.matrix_rank([*known, wanted]) > np.linalg.matrix_rank(known)


@pytest.mark.parametrize(
    ("by", "message"),
    [("gendre", "Did you mean 'gender'"), ("tenure", r"has \d+ values.*at most 50.*bands")],
)
def test_an_attribute_that_cannot_part_people_is_refused(workspace, small, by, message):
    with pytest.raises(exes.BadInput, match=message):
        workspace.review("org", small.log, by=by)


@pytest.mark.parametrize(
    "line",
    [
        {"candidates": [f"e{number:05}" for number in range(12)], "k": 11},
        {"results": ["e00077"]},
        {"results": []},
    ],
)
def test_too_few_people_give_no_rates_and_say_so(workspace, small, line):
    review = workspace.review(
        "org", [{"query": ["golf"]} | line], by=["gender", "site"], system="theirs"
    )
    assert not any(each.kind == "direct" for each in review.findings)
    assert review.summary.text.startswith("Groups by gender or site could not be compared")
    assert len(review.groups) < 2 and exes.report(review)


def test_one_unknown_cannot_be_subtracted_either(workspace):
    made = organisation(9, people=300, searches=20)
    made.gender[7] = ""
    review = reviewed(workspace, made)
    assert [(each.people, each.selection_rate) for each in review.unknown] == [(1, None)]
    assert 300 - sum(each.people for each in review.groups) == LEAST
