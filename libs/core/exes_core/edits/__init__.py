"""Edits: their tables, and a folder for each family of them."""

from exes_core.edits.attributes.family import ATTRIBUTES, SET_ATTRIBUTE
from exes_core.edits.collaborations.family import COLLABORATIONS
from exes_core.edits.collaborations.operations import ADD_COLLABORATION, REMOVE_COLLABORATION
from exes_core.edits.family import FAMILIES, Family, Operation
from exes_core.edits.keywords.family import KEYWORDS
from exes_core.edits.keywords.operations import ADD_KEYWORD, REMOVE_KEYWORD
from exes_core.edits.phrases.family import REMOVE_PHRASE, TEXT
from exes_core.edits.skills.family import SKILLS
from exes_core.edits.skills.operations import ADD_SKILL, REMOVE_SKILL, SET_SKILL_LEVEL
from exes_core.edits.table import NOBODY, EditSets, EditTable, SetRows
from exes_core.edits.works.family import WORKS
from exes_core.edits.works.operations import ADD_WORK, REMOVE_WORK

__all__ = [
    "ADD_COLLABORATION",
    "ADD_KEYWORD",
    "ADD_SKILL",
    "ADD_WORK",
    "ATTRIBUTES",
    "COLLABORATIONS",
    "FAMILIES",
    "KEYWORDS",
    "NOBODY",
    "REMOVE_COLLABORATION",
    "REMOVE_KEYWORD",
    "REMOVE_PHRASE",
    "REMOVE_SKILL",
    "REMOVE_WORK",
    "SET_ATTRIBUTE",
    "SET_SKILL_LEVEL",
    "SKILLS",
    "TEXT",
    "WORKS",
    "EditSets",
    "EditTable",
    "Family",
    "Operation",
    "SetRows",
]

FAMILIES.built_in += [SKILLS, KEYWORDS, COLLABORATIONS, WORKS, ATTRIBUTES, TEXT]
