"""Labels as people type them, and text that stands in for a missing one."""

import re

from exes_core.cleaning import skill_key

SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)")
# Not Na or Nan, which are names.
PLACEHOLDER = re.compile(
    r"(?i:[-–—?]+|n/a|none|null|tb[acd]|unknown|unassigned|vacant|\(blank\)|not applicable"
    r"|no author \w+ available|et al\.?)|NaN|<NA>|\\N"
)


def label_key(label: str) -> str:
    return skill_key(label).rstrip(".")
