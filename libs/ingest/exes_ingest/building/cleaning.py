"""One form for text that looks the same."""

import re
import unicodedata

from exes_core.network import skill_key

# Terminal colours, control codes, soft hyphens, zero-width spaces and direction marks.
_UNSEEN = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


def clean(text: str) -> str:
    """Composed accents, single spaces, and nothing invisible."""
    if not text.isprintable():
        text = _UNSEEN.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    return skill_key(label).rstrip(".")


def split_list(text: str) -> list[str]:
    """Items parted by line breaks, semicolons or bars, or else by commas outside brackets."""
    if re.fullmatch(r"\s*\[\s*['\"].*['\"]\s*\]\s*", text, re.DOTALL):
        # A list as Python or JSON prints it, which is how pandas saves one.
        items = [single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", text)]
    elif re.search(r"[\r\n;|]", text):
        items = re.split(r"[\r\n;|]", text)
    else:
        items = re.findall(r"(?:\([^()]*\)|[^,，、])+", text)
    return [item for item in map(clean, items) if item and item != "[]"]
