"""Tell automated accounts from people."""

import re

_BOT = re.compile(
    r"""\[bot\]$ | [-_.](?:ro)?bot\d*$ | ^bot[-_] | [-_]ci$ | (?-i:[a-z]Bot(?:App)?$)
    | ^(?:dependabot|fossabot|greenkeeper|renovate|github-actions|actions-user|gitter-badger
        |bitdeli-chef|readmecritic|msftgits|microsoftopensource)$""",
    re.IGNORECASE | re.VERBOSE,
)


def is_bot(person_id: str, name: str) -> bool:
    """Only a handle can be a bot's: Bot is also a surname, and ids are often made of names."""
    return person_id.endswith("[bot]") or (
        " " not in name and bool(_BOT.search(person_id) or _BOT.search(name))
    )
