"""Edits: their tables, and a folder for each family of them."""

from exes_core.edits.collaborations.family import COLLABORATIONS
from exes_core.edits.collaborations.operations import ADD_COLLABORATION, REMOVE_COLLABORATION
from exes_core.edits.family import FAMILIES, Family, Operation
from exes_core.edits.keywords.family import KEYWORDS
from exes_core.edits.keywords.operations import ADD_KEYWORD, REMOVE_KEYWORD
from exes_core.edits.skills.family import SKILLS
from exes_core.edits.skills.operations import ADD_SKILL, REMOVE_SKILL, SET_SKILL_LEVEL
from exes_core.edits.table import NOBODY, EditSets, EditTable

__all__ = [
    "ADD_COLLABORATION",
    "ADD_KEYWORD",
    "ADD_SKILL",
    "COLLABORATIONS",
    "FAMILIES",
    "KEYWORDS",
    "NOBODY",
    "REMOVE_COLLABORATION",
    "REMOVE_KEYWORD",
    "REMOVE_SKILL",
    "SET_SKILL_LEVEL",
    "SKILLS",
    "EditSets",
    "EditTable",
    "Family",
    "Operation",
]

FAMILIES.built_in += [SKILLS, KEYWORDS, COLLABORATIONS]
