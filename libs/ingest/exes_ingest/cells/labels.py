"""Labels as people type them, and text that stands in for a missing one."""

import re
from collections.abc import Sequence

from exes_core.cleaning import skill_key

SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)")
# Not Na or Nan, which are names.
PLACEHOLDER = re.compile(
    r"(?i:[-–—?]+|n/a|none|null|tb[acd]|unknown|unassigned|anonymous|vacant|\(blank\)"
    r"|not applicable|no author \w+ available|et al\.?)|NA|NaN|<NA>|\\N"
)
NO_SKILL = re.compile(rf"{PLACEHOLDER.pattern}|nan|set\(\)|character\(0\)")


def label_key(label: str) -> str:
    return skill_key(label).rstrip(".")


def without_stray_stops(names: Sequence[str]) -> list[str]:
    """Strip a trailing full stop from any name that also appears without it."""
    keys = set(map(skill_key, names)) if any(name.endswith(".") for name in names) else set()
    return [n[:-1] if n.endswith(".") and skill_key(n[:-1]) in keys else n for n in names]
