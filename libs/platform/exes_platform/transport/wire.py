"""Arrays and a little JSON as one safetensors message, so that nothing is pickled."""

from dataclasses import asdict, astuple, dataclass, fields
from typing import Self

import numpy as np
import orjson
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load, save

from exes_client.errors import BadInput
from exes_core.arrays import Array
from exes_core.bundle import Bundle
from exes_core.edits import EditSets, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Outcomes, Probes
from exes_platform.systems import SystemRef

MEDIA_TYPE = "application/x-safetensors"
_REFS = TypeAdapter(SystemRef)


def pack(bundle: Bundle) -> bytes:
    arrays = {name: np.ascontiguousarray(array) for name, array in bundle.arrays.items()}
    header = orjson.dumps(bundle.meta, option=orjson.OPT_SERIALIZE_NUMPY)
    return save(arrays | {"meta": np.frombuffer(header, np.uint8)})


def unpack(message: bytes) -> Bundle:
    try:
        arrays = load(message)
        return Bundle(meta=orjson.loads(arrays.pop("meta").tobytes()), arrays=arrays)
    except (SafetensorError, KeyError, ValueError) as error:
        raise BadInput(f"This is not a message between ExES services: {error}") from error


@dataclass(frozen=True)
class ProbeCall:
    system: SystemRef
    inquiry: Inquiry
    probes: Probes

    def encode(self) -> bytes:
        inquiry, probes, sets = self.inquiry, self.probes, self.probes.sets.compact()
        arrays = _arrays_of(sets.table)
        arrays |= {"offsets": sets.offsets, "indices": sets.indices, "people": probes.people}
        if inquiry.eligible_bits is not None:
            arrays["eligible"] = np.frombuffer(inquiry.eligible_bits, np.uint8)
        meta = {
            "system": asdict(self.system),
            "query": astuple(inquiry.query),
            "picking": [inquiry.leader, inquiry.team_size, inquiry.closed],
            "options": [probes.top, probes.reference, probes.order_only],
        }
        return pack(Bundle(arrays, meta))

    @classmethod
    def decode(cls, message: bytes) -> Self:
        bundle = unpack(message)
        arrays, meta = bundle.arrays, bundle.meta
        keywords, unknown, *rest = meta["query"]
        query = Query(tuple(Keyword(*each) for each in keywords), tuple(unknown), *rest)
        eligible = arrays["eligible"].tobytes() if "eligible" in arrays else None
        table = EditTable(*(arrays[field.name] for field in fields(EditTable)))
        sets = EditSets(table, arrays["offsets"], arrays["indices"])
        return cls(
            _REFS.validate_python(meta["system"]),
            Inquiry(query, eligible, *meta["picking"]),
            Probes(sets, arrays["people"], *meta["options"]),
        )


def outcomes_bundle(outcomes: Outcomes) -> Bundle:
    return Bundle(_arrays_of(outcomes))


def _arrays_of(record: EditTable | Outcomes) -> dict[str, Array]:
    arrays = {field.name: getattr(record, field.name) for field in fields(record)}
    return {name: array for name, array in arrays.items() if array is not None}
