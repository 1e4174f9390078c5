import json

import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from tests.support.servers import Api, eventually


def test_keys_and_tenants_are_made_and_revoked_beside_a_running_server(api):
    def keys(*words):
        home = {"EXES_HOME": str(api.gateway.settings.home)}
        return CliRunner().invoke(main, ["keys", *words], env=home)

    first = keys("issue", "their admin", "--role", "admin", "--tenant", "newco").stdout.strip()
    with Api(api.url, first) as admin, admin.with_new_key() as analyst:
        assert analyst.get("/v1/networks").json() == {"networks": []}
        assert "their admin" in keys("list").stdout
        listed = [
            k for k in json.loads(keys("list", "--json").stdout)["keys"] if k["tenant"] == "newco"
        ]
        assert keys("revoke", listed[1]["id"]).exit_code == 0
        eventually(lambda: analyst.get("/v1/networks").status_code == 401)
        assert admin.get("/v1/keys").is_success
        assert keys("revoke", "--tenant", "newco").exit_code == 0
        eventually(lambda: admin.get("/v1/keys").status_code == 401)
    for words in (["revoke", "unknown"], ["revoke"], ["issue", "x", "--tenant", "../up"]):
        assert "Error" in keys(*words).stderr


def test_the_client_manages_keys_and_tokens(api):
    with exes.Client(api.url, api.key) as admin:
        key, token = admin.issue_key("portal"), admin.issue_token("acme", "p005", minutes=5)
        assert [each.id for each in admin.list_keys() if each.tenant == "default"] == [key.id]
        admin.revoke_key(key.id)
        admin.revoke_token(token.id)
    for secret in (key.key, token.token):
        with exes.Client(api.url, secret) as holder, pytest.raises(exes.ExesError, match="revoked"):
            holder.networks()
