from typing import TYPE_CHECKING, Any

import click

from exes.cli.options import QUERY, json_option, operations, request_from

if TYPE_CHECKING:
    from exes_client.schemas.connections import CheckResult


@click.command()
@click.argument("network")
@click.argument("query", type=QUERY, required=False)
@click.option("--system", required=True)
@click.option("--text", help="Free text to send with the query.")
@click.option("--seed", type=int)
@json_option
def command(network: str, system: str, as_json: bool, **options: Any) -> None:
    """Test that a system can be explained. Exits with 1 if not."""
    from exes.cli.printing import emit
    from exes_client.schemas.connections import CheckRequest

    result = operations().check(network, system, request_from(CheckRequest, options))
    emit(result, as_json, _show)
    if not result.passed:
        raise SystemExit(1)


def _show(result: "CheckResult") -> None:
    from exes.cli.printing import print_table

    rows = [(f.check, "ok" if f.passed else "FAILED", f.detail) for f in result.findings]
    print_table(["Check", "Result", "Detail"], rows)
