"""One network's stored bundles: compressed, checked when read, and each under a name of its own."""

import secrets
from compression.zstd import ZstdCompressor, ZstdFile, get_frame_info
from io import BytesIO

import numpy as np
from xxhash import xxh3_128_hexdigest

from exes_client.errors import Damaged
from exes_core.bundle import Bundle
from exes_platform.storage.catalogue import Blob
from exes_platform.storage.interfaces import Objects
from exes_platform.storage.packing import packed, unpacked

_READ_BYTES = 2**22


class Blobs:
    def __init__(self, objects: Objects, prefix: str) -> None:
        self._objects, self._prefix = objects, prefix
        self._written: list[str] = []

    def write(self, kind: str, bundle: Bundle) -> Blob:
        parts = list(packed(bundle))
        compressor = ZstdCompressor()
        compressor.set_pledged_input_size(sum(map(len, parts)))
        content = b"".join([*map(compressor.compress, parts), compressor.flush()])
        name = f"{kind}-{secrets.token_hex(8)}.zst"
        self._written.append(self._prefix + name)
        self._objects.put(self._prefix + name, BytesIO(content))
        return Blob(name=name, size=len(content), checksum=xxh3_128_hexdigest(content))

    def checked(self, blob: Blob) -> bytes:
        try:
            content = self._objects.read(self._prefix + blob.name) if blob.checksum else b""
        except FileNotFoundError:
            raise self._damaged(blob, "missing") from None
        if xxh3_128_hexdigest(content) != blob.checksum:
            raise self._damaged(blob, "damaged")
        return content

    def read(self, blob: Blob) -> Bundle:
        content = self.checked(blob)
        plain = np.empty(get_frame_info(content).decompressed_size or 0, np.uint8)
        with ZstdFile(BytesIO(content)) as file:
            # In pieces, since each read makes a copy of that size.
            for start in range(0, len(plain), _READ_BYTES):
                file.readinto(plain[start : start + _READ_BYTES].data)
        return unpacked(plain)

    def discard(self) -> None:
        """Delete what was written through this object."""
        self._objects.delete(self._written)

    def _damaged(self, blob: Blob, state: str) -> Damaged:
        return Damaged(
            f"The file {self._prefix}{blob.name} is {state}. Import the network again to repair it."
        )
