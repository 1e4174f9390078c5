"""Other names for skills. Data that uses one is merged into the skill."""

import re
from collections.abc import Iterable, Mapping

from exes_client.errors import BadInput
from exes_core.cleaning import clean, skill_key
from exes_core.network import Network
from exes_core.suggesting import misspellings
from exes_ingest.building.report import Report


class Aliases:
    def __init__(self, given: Mapping[str, str]) -> None:
        self._spellings: dict[str, str] = {}
        self._meant: dict[str, str] = {}
        self._confirmed = {
            skill_key(a) for a, skill in given.items() if skill_key(a) == skill_key(skill)
        }
        for alias, skill in given.items():
            if (key := skill_key(alias)) != skill_key(skill):
                self._spellings[key] = clean(alias)
                if skill_key(self._meant.setdefault(key, clean(skill))) != skill_key(skill):
                    raise BadInput(f"The alias {alias!r} stands for two skills. Keep one.")
        for key, skill in self._meant.items():
            for _ in self._meant:
                if skill_key(skill) not in self._meant:
                    break
                skill = self._meant[skill_key(skill)]
            if skill_key(skill) in self._meant:
                raise BadInput(f"The aliases of {skill!r} go round in a circle. Remove one.")
            self._meant[key] = skill

    def refuse_slips(self, used: Iterable[str]) -> None:
        """Reject an alias whose target looks misspelt, which would split a skill in two."""
        spelt = {skill_key(name): name for name in used} if self._meant else {}
        names = [name for key, name in spelt.items() if key not in self._meant]
        sound = spelt.keys() | self._confirmed
        for key, skill in self._meant.items():
            if key not in spelt or skill_key(skill) in sound:
                continue
            for near in misspellings(skill, names):
                if re.findall(r"[\d+#]+", near) == re.findall(r"[\d+#]+", skill):
                    raise BadInput(
                        f"The alias {self._spellings[key]!r} stands for {skill!r}, but the data "
                        f"has {near!r}. Mend that or, if they differ, add the row {skill},{skill}."
                    )

    def meant(self, name: str) -> str:
        return self._meant.get(skill_key(name), name) if self._meant else name

    def within(self, network: Network, report: Report) -> dict[str, str]:
        """The aliases whose target skill is in the network, using the network's spelling."""
        known = {skill_key(name): name for name in network.skill_names} if self._meant else {}
        meant = {
            self._spellings[key]: known.get(skill_key(skill))
            for key, skill in sorted(self._meant.items())
        }
        lost = [alias for alias, skill in meant.items() if skill is None]
        report.drop("aliases", "nobody has the skill that they stand for", len(lost), lost)
        return {alias: skill for alias, skill in meant.items() if skill is not None}
