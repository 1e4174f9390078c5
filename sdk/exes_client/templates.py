"""Read a search template on the caller's machine, so that it can be sent as text."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from exes_client.errors import BadInput


def template_text(template: str | PathLike[str] | Mapping[str, Any]) -> str:
    if isinstance(template, Mapping):
        return json.dumps({"source": template} if "query" in template else template)
    if isinstance(template, str) and "{" in template:
        return template
    if not isinstance(template, str | PathLike):
        raise BadInput("Give `template` as a file, its text or a dict.")
    try:
        return Path(template).expanduser().read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(
            f"The template {str(template)!r} cannot be read: {error.strerror}."
        ) from None
    except UnicodeError:
        raise BadInput(f"The template {str(template)!r} is not UTF-8 text.") from None
