"""Labels, and lists of them, as people type them."""

import re

from exes_core.cleaning import clean, skill_key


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
