"""Past works: papers, projects, repositories or threads, with who took part."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from exes_core.arrays import Array, Ints, Texts
from exes_core.bundle import Bundle


@dataclass(frozen=True, eq=False)
class Works:
    ids: Texts
    titles: Texts
    dates: Array
    """datetime64[D] for each work; NaT where unknown."""
    members: csr_array
    """(works, people)"""
    skills: csr_array
    """(works, skills): what each work called for. As a query, it should find the members."""
    terms: Texts
    """Every tag or merged word form. A term that is a skill has that skill's name."""
    term_offsets: Ints
    term_ids: Ints
    """Work w reads `term_ids[term_offsets[w]:term_offsets[w + 1]]`, in the order written."""

    def __len__(self) -> int:
        return len(self.ids)

    def add_to(self, bundle: Bundle) -> None:
        for name in ("ids", "titles", "terms"):
            bundle.put_texts(f"works.{name}", getattr(self, name))
        for name in ("members", "skills"):
            bundle.put_sparse(f"works.{name}", getattr(self, name))
        for name in ("dates", "term_offsets", "term_ids"):
            bundle.arrays[f"works.{name}"] = getattr(self, name)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        return cls(
            ids=bundle.texts("works.ids"),
            titles=bundle.texts("works.titles"),
            dates=bundle.arrays["works.dates"],
            members=bundle.sparse("works.members"),
            skills=bundle.sparse("works.skills"),
            terms=bundle.texts("works.terms"),
            term_offsets=bundle.arrays["works.term_offsets"],
            term_ids=bundle.arrays["works.term_ids"],
        )
