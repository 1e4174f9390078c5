"""The `exes keys` commands, which work directly on the database."""

from typing import TYPE_CHECKING, Any

import click

from exes.cli.group import main, open_workspace
from exes.cli.options import json_option

if TYPE_CHECKING:
    from exes_gateway.keyring import Keyring, Principal


def _open() -> tuple[Keyring, Principal]:
    """Open the keyring as the operator: anyone with access to the database is trusted."""
    from exes_gateway.keyring import Keyring, Principal
    from exes_platform.home_databases import databases_of
    from exes_platform.storage.names import DEFAULT_TENANT, default_home

    databases = click.get_current_context().with_resource(databases_of(default_home()))
    return Keyring(databases[0], None), Principal.local(DEFAULT_TENANT)


@main.group()
def keys() -> None:
    """Issue, list and revoke a server's keys, without needing one.

    Run it where EXES_HOME is, or in a cluster with the gateway's EXES_DATABASE_URL.
    """


@keys.command()
@click.argument("label")
@click.option("--role", type=click.Choice(["admin", "analyst"]), help="[default: analyst]")
@click.option("--tenant", help="A new name starts a tenant.  [default: EXES_TENANT, or default]")
@json_option
def issue(as_json: bool, **options: Any) -> None:
    """Print a new key, this once. LABEL says what it is for."""
    from exes.cli.results import show
    from exes_client.call import request_of
    from exes_client.schemas.keys import KeyRequest

    request = request_of(KeyRequest, options)
    keyring, operator = _open()
    key = keyring.issue(
        operator, request.tenant or open_workspace().tenant.name, request.role, request.label
    )
    show(key, as_json)


@keys.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Every tenant's keys."""
    from exes.cli.results import show
    from exes_client.schemas.keys import KeyList

    keyring, operator = _open()
    show(KeyList(keys=keyring.visible_to(operator)), as_json)


@keys.command()
@click.argument("ids", nargs=-1)
@click.option("--tenant", help="Revoke all of this tenant's keys. Its networks stay.")
def revoke(ids: tuple[str, ...], tenant: str | None) -> None:
    """Revoke keys, and the tokens that they issued."""
    from exes.cli.printing import say
    from exes_client.errors import NotFound
    from exes_core.wording.phrases import counted

    if bool(ids) == bool(tenant):
        raise click.UsageError("Give either the keys' IDS or --tenant.")
    keyring, operator = _open()
    chosen = ids or [key.id for key in keyring.visible_to(operator) if key.tenant == tenant]
    if not chosen:
        raise NotFound(f"No key belongs to {tenant!r}. `exes keys list` shows the tenants.")
    for key_id in chosen:
        keyring.revoke(operator, key_id)
    say(f"Revoked {counted(len(chosen), 'key')}.")
