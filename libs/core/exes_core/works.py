"""Past works: papers, projects, repositories or threads, with who took part."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from scipy.sparse import csr_array

from exes_client.errors import NotFound
from exes_core.arrays import Array, Ints, Texts, row_of
from exes_core.suggesting import nearest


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
    copies: tuple[tuple[int, int], ...] = ()
    """Only under edits: (person, work) where the person also did, alone, a work like that one."""

    @cached_property
    def of_people(self) -> csr_array:
        """(people, works): the transpose of `members`."""
        return self.members.T.tocsr()

    def of(self, person: int) -> Ints:
        return row_of(self.of_people, person)

    def number(self, work_id: str) -> int:
        """Works are numbered in the order of their ids."""
        number = bisect_left(self.ids, work_id)
        if number == len(self) or self.ids[number] != work_id:
            raise NotFound(
                f"No work has the id {work_id!r}.{nearest(work_id, self.ids, self.titles)}"
            )
        return number

    def __len__(self) -> int:
        return len(self.ids)
