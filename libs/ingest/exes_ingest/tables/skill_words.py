"""Whether a name reads as a skill. This is only evidence, for telling skills from other things."""

import re

from exes_core.cleaning import skill_key

# None that is also a usual name, as Ruby and Julia are.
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
