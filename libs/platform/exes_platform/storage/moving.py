"""Move what a home holds as files into object storage."""

import logging
from contextlib import suppress
from io import BytesIO

from exes_client.errors import Damaged
from exes_platform.storage.installation import Storage, local_storage
from exes_platform.storage.names import network_prefix
from exes_platform.storage.store import Store

log = logging.getLogger(__name__)


def move_files_into(target: Storage) -> None:
    """Local files are deleted only after their catalogue is moved, so a move can be resumed."""
    source = local_storage(target.home)

    def copy(key: str) -> None:
        with suppress(FileNotFoundError, IsADirectoryError):  # Skip files that are already missing.
            target.objects.put(key, BytesIO(source.objects.read(key)))

    for tenant, name in list(source.catalogues.places()):
        prefix, remote = network_prefix(tenant, name), Store(target.home, tenant, target)
        try:
            catalogue = Store(target.home, tenant, source).recorded(name)
        except Damaged as error:
            log.error("A network was not moved. %s", error)
            continue
        if not target.catalogues.stamp(tenant, name):
            for blob in catalogue.blobs():
                copy(prefix + blob.name)
            target.catalogues.swap(tenant, name, "", catalogue.model_dump_json().encode())
        if remote.recorded(name).erased_key == catalogue.erased_key:
            source.objects.delete(source.objects.listed(prefix))
        else:
            log.error("%s was not moved: object storage has a network of that name.", prefix)
    for key in source.objects.listed("uploads/"):
        copy(key)
        source.objects.delete([key])
    source.make_room()
