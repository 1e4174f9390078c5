"""Stream XML, without reading a DTD, another file or the network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html.entities import html5
from typing import Any

from lxml import etree

from exes_client.errors import BadInput
from exes_core.cleaning import clean
from exes_ingest.readers.files import File

Element = Any
# XML forbids control characters and lone surrogates even as references, yet dumps hold them.
_FORBIDDEN = re.compile(
    rb"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));",
    re.IGNORECASE,
)
_LONGEST_REFERENCE = 12


def root_name(file: File) -> str:
    """The root tag's name. Rejects files that define entities, so any parser can safely follow."""
    parser = _parser("start")
    with _naming_faults(file):
        for chunk in _well_formed(file):
            for start in range(0, len(chunk), 256):
                parser.feed(chunk[start : start + 256])
                for _, root in parser.read_events():
                    inline = root.getroottree().docinfo.internalDTD
                    if inline is not None and inline.entities():
                        raise BadInput(
                            f"{file.name} defines XML entities, which are never expanded. "
                            "Save it without its DOCTYPE."
                        )
                    return str(root.tag).rpartition("}")[2].lower()
        parser.close()
    raise BadInput(f"{file.name} is empty. Export it again.")


def records(file: File) -> Iterator[Element]:
    """Yield each child of the root, freeing it when the next is requested."""
    parser = _parser("end")
    with _naming_faults(file):
        for chunk in _well_formed(file):
            parser.feed(chunk)
            for _, element in parser.read_events():
                parent = element.getparent()
                if parent is not None and parent.getparent() is None:
                    yield element
                    element.clear(keep_tail=True)
                    while element.getprevious() is not None:
                        del parent[0]
        parser.close()


def _well_formed(file: File) -> Iterator[bytes]:
    rest = b""
    for chunk in file.chunks():
        data = rest + chunk
        cut = data.rfind(b"&", -_LONGEST_REFERENCE)
        data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
        yield _FORBIDDEN.sub(b" ", data)
    yield _FORBIDDEN.sub(b" ", rest)


def text_of(element: Element | None) -> str:
    """The element's text without markup. Entities such as `&uuml;` are decoded as in HTML."""
    return "" if element is None else clean(_joined(element))


def _joined(element: Element) -> str:
    if element.tag is etree.Entity:
        return html5.get(f"{element.name};", "")
    return (element.text or "") + "".join(_joined(part) + (part.tail or "") for part in element)


def _parser(event: str) -> Any:
    return etree.XMLPullParser(
        events=[event],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )


@contextmanager
def _naming_faults(file: File) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise BadInput(
            f"{file.name} is not well-formed XML: {error.msg}. Download or export it again."
        ) from None
