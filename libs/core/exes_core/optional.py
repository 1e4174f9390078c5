"""Libraries that pip does not install along with ExES."""

from importlib.util import find_spec


def gensim_missing() -> str | None:
    """What to tell the user, if it is missing."""
    advice = "It needs gensim. Install that with deploy/gensim.sh, from ExES's source."
    return None if find_spec("gensim") else advice
