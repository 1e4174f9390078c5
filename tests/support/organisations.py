"""Generated organisations and logs, with or without a planted difference between groups."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array

from exes_core.arrays import Texts, canonical
from exes_core.attributes import Attributes
from exes_core.network import Network
from exes_platform.publishing import publish

SKILLS = [f"skill {number:02}" for number in range(40)]
HOBBY = "golf"
SITES = ["Berlin", "Lagos", "Lima", "Pune"]
GRADES = 12
K = 10


@dataclass
class Organisation:
    """`cause` is direct, skill, attribute, recourse or None. `size` is its strength."""

    levels: np.ndarray
    gender: np.ndarray
    site: np.ndarray
    golf: np.ndarray
    tenure: np.ndarray
    log: list
    cause: str | None
    size: float = 0.0

    @property
    def ids(self):
        return [f"e{number:05}" for number in range(len(self.gender))]

    def network(self):
        count = len(self.gender)
        columns = {"gender": self.gender, "site": self.site, "tenure": self.tenure}
        known = {n: {p: str(v) for p, v in enumerate(c) if v != ""} for n, c in columns.items()}
        return Network(
            Texts.of(self.ids),
            Texts.of(f"Generated person {number}" for number in range(count)),
            Texts.of([HOBBY, *SKILLS]),
            canonical(csr_array(np.column_stack([self.golf, self.levels]).astype(np.float32))),
            canonical(csr_array((count, count), dtype=np.float32)),
            attributes=Attributes.of(count, known, ["gender"]),
        )

    def formula(self, total, gender, site, golf, tenure):
        """For one person or for everyone. `total` is the sum of the levels that were asked for."""
        if self.cause == "recourse":
            # A level counts for less at one site, and a head start there evens out the picks.
            total = total + (site == "Pune") * self.size * (14 - total)
        bonus = {"direct": gender == "m", "skill": golf > 0, "attribute": site == "Berlin"}
        return total + tenure / 997 + self.size * bonus.get(self.cause, 0)

    def score(self, profiles, query):
        skills, attributes = [p.skills for p in profiles], [p.attributes for p in profiles]
        total, golf = (
            sum(np.array([each.get(name, 0) for each in skills]) for name in names)
            for names in (query, [HOBBY])
        )
        gender, site, tenure = (
            np.array([each.get(name) for each in attributes], kind)
            for name, kind in (("gender", object), ("site", object), ("tenure", int))
        )
        return self.formula(total, gender, site, golf, tenure)

    def rankings(self, depth=K):
        """Worked out directly, with ties broken by id."""
        asked = np.array([[skill in line["query"] for skill in SKILLS] for line in self.log])
        scores = self.formula(asked @ self.levels.T, self.gender, self.site, self.golf, self.tenure)
        for row, line in zip(scores, self.log, strict=True):
            if wanted := line.get("filters"):
                row[self.site != wanted["site"]] = -np.inf
        return np.argsort(-scores, axis=1, kind="stable")[:, :depth]

    def selection_ratio(self):
        picks = np.bincount(self.rankings().ravel(), minlength=len(self.gender))
        asked = [line.get("filters", {}).get("site") for line in self.log]
        eligible = asked.count(None) + sum(asked.count(s) * (self.site == s) for s in SITES)
        one, other = (
            picks[them].sum() / eligible[them].sum() for them in self.gender == [["f"], ["m"]]
        )
        return one / other

    def effort_ratio(self):
        """The levels that near misses need: those of "m" over those of "f"."""
        efforts = {"f": [], "m": []}
        for line, ranked in zip(self.log[:600], self.rankings(2 * K), strict=False):
            totals = self.levels[ranked][:, [SKILLS.index(s) for s in line["query"]]].sum(axis=1)
            own = [each[ranked] for each in (self.gender, self.site, self.golf, self.tenure)]
            raised = self.formula(totals + np.arange(6)[:, None], *own)
            needed = np.minimum((raised[:, K:] <= raised[0, K - 1]).sum(axis=0), 5)
            for gender, effort in zip(own[0][K:], needed, strict=True):
                efforts[gender].append(effort)
        return np.mean(efforts["m"]) / np.mean(efforts["f"])


def organisation(seed, cause=None, people=2000, searches=2000, ratio=0.8, filtered=0.2):
    """Skills owe nothing to gender. A planted cause is made just strong enough for the ratio."""
    rng = np.random.default_rng(seed)
    gender = np.where(rng.random(people) < 0.4, "f", "m")
    breadth = rng.gamma(6, 0.03, (people, 1))
    levels = (rng.random((people, len(SKILLS))) < breadth) * rng.integers(
        1, 10, (people, len(SKILLS))
    )
    levels[0, :GRADES] = np.arange(1, GRADES + 1)
    site, golf = rng.choice(SITES, people), rng.random(people) < 0.35
    if cause == "skill":
        golf = rng.random(people) < np.where(gender == "m", 0.55, 0.1)
    if cause in ("attribute", "recourse"):
        place, mostly = ("Berlin", "m") if cause == "attribute" else ("Pune", "f")
        there = rng.random(people) < np.where(gender == mostly, 0.7, 0.1)
        site = np.where(there, place, rng.choice([each for each in SITES if each != place], people))
    demand = 1 / np.sqrt(np.arange(1, len(SKILLS) + 1))
    log = []
    for _ in range(searches):
        line = {
            "query": rng.choice(SKILLS, rng.integers(2, 4), False, demand / demand.sum()).tolist()
        }
        if rng.random() < filtered and cause not in ("attribute", "recourse"):
            line["filters"] = {"site": str(rng.choice(SITES))}
        log.append(line)
    made = Organisation(levels, gender, site, golf, rng.integers(0, 997, people), log, cause)
    if cause is None:
        return made
    measure = Organisation.effort_ratio if cause == "recourse" else Organisation.selection_ratio

    def excess(size):
        return measure(replace(made, size=size)) - ratio

    enough = next((size for size in 0.1 * 1.4 ** np.arange(14) if excess(size) < 0), None)
    # Chance may have made most of the gap, or keep it from being reached.
    if excess(0) <= 0.08 or enough is None or (cause == "recourse" and enough > 0.9):
        return organisation(seed + 10**6, cause, people, searches, ratio, filtered)
    return replace(made, size=brentq(excess, 0, enough, xtol=0.004))


def reviewed(workspace, made, name="org", **options):
    """Store it, connect its scorer, and review its log by gender."""
    publish(workspace.tenant.store, name, made.network())
    workspace.connect(name, "theirs", scorer=made.score, reads=["gender"])
    return workspace.review(name, made.log, **{"system": "theirs", "by": "gender"} | options)


PLANTED = {
    "direct": ("direct", "gender"),
    "skill": ("proxy", "gender", HOBBY),
    "attribute": ("proxy", "gender", "site"),
    "recourse": ("recourse", "gender"),
}
"""How a review should name each cause."""


def named_in(review):
    return {(f.kind, f.attribute, *dict(f.feature or {}).values()) for f in review.findings}


def unfair(profiles, query):
    """A scorer that a server can import."""
    return [
        sum(each.skills.get(skill, 0) for skill in query) + 2.5 * (each.attributes["gender"] == "m")
        for each in profiles
    ]
