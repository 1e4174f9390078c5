"""The jobs that change what is stored."""

import json

from exes.erasing import carry_out
from exes_client.errors import ExesError
from exes_client.schemas.catalogue import TrainRequest, TrainResult
from exes_client.schemas.erasure import ErasureResult
from exes_client.schemas.imports import ImportOptions, ImportResult
from exes_core.progress import Progress
from exes_platform.jobs.leases import Claim
from exes_platform.jobs.runner import Handler
from exes_platform.privacy.erasures import Erasures
from exes_platform.storage.uploads import SECRET_OPTIONS, Uploads
from exes_platform.tenants import Tenants
from exes_platform.training import train


def changing_jobs(tenants: Tenants, erasures: Erasures) -> dict[str, Handler]:
    def import_upload(claim: Claim, progress: Progress) -> ImportResult:
        from exes.importing import import_network

        tenant, given = tenants(claim.tenant), claim.request["options"]
        uploads = Uploads(tenant.store.storage.objects)
        with uploads.as_folder(claim.tenant, claim.request["upload"]) as folder:
            try:
                files = sorted(folder.iterdir())
                if (secret := folder / SECRET_OPTIONS) in files:
                    files.remove(secret)
                    given = given | json.loads(secret.read_bytes())
                options = ImportOptions(**given)
                return import_network(
                    tenant, claim.network, options, progress, *files, job=claim.id
                )
            except ExesError as error:
                raise type(error)(str(error).replace(f"{folder}/", "")) from error

    def update(claim: Claim, progress: Progress) -> ImportResult:
        from exes.importing import apply_update

        return apply_update(tenants(claim.tenant), claim.network, claim.request, progress, claim.id)

    def training(claim: Claim, progress: Progress) -> TrainResult:
        return train(tenants(claim.tenant), claim.network, TrainRequest(**claim.request), progress)

    def erasure(claim: Claim, progress: Progress) -> ErasureResult:
        return carry_out(tenants(claim.tenant), erasures, claim.network, progress)

    return {"import": import_upload, "update": update, "training": training, "erasure": erasure}
