"""Past works: papers, projects, repositories or threads, with who took part."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from exes_core.arrays import Array, Ints, Texts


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
