"""One network's stored bundles: compressed, checked when read, and each under a name of its own."""

import secrets
from io import BytesIO

import numpy as np
from xxhash import xxh3_128_hexdigest

from exes_client.errors import Damaged
from exes_core.bundle import Bundle
from exes_platform.storage.catalogue import Blob
from exes_platform.storage.interfaces import Objects
from exes_platform.storage.packing import packed, unpacked


class Blobs:
    def __init__(self, objects: Objects, prefix: str) -> None:
        self._objects, self._prefix = objects, prefix
        self._written: list[str] = []

    def write(self, kind: str, bundle: Bundle) -> Blob:
        from zstandard import ZstdCompressor

        parts = list(packed(bundle))
        size = sum(map(len, parts))
        compressor = ZstdCompressor().compressobj(size)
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
        from zstandard import ZstdDecompressor, frame_content_size

        content = self.checked(blob)
        plain = np.empty(frame_content_size(content), np.uint8)
        ZstdDecompressor().stream_reader(content).readinto(plain.data)
        return unpacked(plain)

    def discard(self) -> None:
        """Delete what was written through this object."""
        self._objects.delete(self._written)

    def _damaged(self, blob: Blob, state: str) -> Damaged:
        return Damaged(
            f"The file {self._prefix}{blob.name} is {state}. Import the network again to repair it."
        )
