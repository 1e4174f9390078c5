"""Heuristics for whether a name looks like a skill."""

import re

from exes_core.cleaning import skill_key

# Omits skills that are also common first names, such as Ruby and Julia.
_LISTED = """accounting agile ai android angular ansible api aws azure bash c c# c++ cad cloud cnc
cobol crm css design devops django docker english erp excel figma finance forklift french gcp german
git go golang graphql hadoop html ios java javascript jenkins jira kafka kotlin kubernetes law linux
matlab ml mongodb mysql .net nlp node node.js oracle photoshop php postgres postgresql powerpoint
python pytorch r react redis rust safety sales salesforce sap scala scrum security seo spanish spark
spring sql swift tableau tax tensorflow terraform typescript ui unix ux vue"""
_WORDS = frozenset(_LISTED.split())
_ACTIVITY = re.compile(r"\w{3,}(ing|ation|ment|ysis|ics|ology|ship)|skill\w*")


def is_known_skill(name: str) -> bool:
    return not _WORDS.isdisjoint(_words(name))


def sounds_like_skill(name: str) -> bool:
    return is_known_skill(name) or any(map(_ACTIVITY.fullmatch, _words(name)))


def _words(name: str) -> list[str]:
    return re.split(r"[ /_,()-]+", skill_key(name[:200]))
