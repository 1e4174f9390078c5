"""An upload is previewed, and saved only once that is confirmed."""

import pytest
from click.testing import CliRunner

from exes.cli import main
from exes_platform.jobs.upkeep import uploads_in_use
from tests.support.pages import STAFF, Page, import_staff


def preview(client, network, content=STAFF, **fields):
    files = {"files": ("staff.csv", content.encode())}
    return Page.after(
        client, client.post("/import", data={"network": network} | fields, files=files)
    )


def swept(api):
    api.gateway.uploads.sweep(lambda: uploads_in_use(api.gateway.database, held=True))


def names(workspace):
    return {each.name for each in workspace.networks()}


def test_a_preview_saves_nothing_and_confirming_saves_what_it_showed(user, api, workspace):
    shown = preview(user, "fresh").press("Preview again", attributes="site", protected="gender")
    assert "SQL: Expert · Go: Beginner site: Pune" in shown.text
    assert "secret" not in shown.reply.text
    assert "fresh" not in names(workspace)
    swept(api)
    done = shown.press("Import as shown")
    assert done.heading == "fresh has been imported"
    assert shown.press("Import as shown").job == done.job
    assert workspace.versions("fresh")[-1].version == api.result(shown.job)["version"]
    swept(api)
    assert "no longer kept" in Page.at(user, shown.reply.url).text
    assert "no longer kept" in shown.press("Import as shown", page="another").alert
    assert "replaces all that fresh holds now, which is 6 people" in preview(user, "fresh").text


def test_files_that_cannot_be_read_are_kept_for_other_options_until_discarded(user, workspace):
    failed = preview(user, "unread", "Zork,Blah\nana,SQL\nbo,Go\n")
    assert "“What columns hold” person=HEADER" in failed.alert
    assert "ana SQL" in failed.press("'ana' knows 'SQL'").text
    mended = failed.press("Preview again", columns="person=Zork, skill=Blah")
    assert "ana SQL" in mended.text and "Blah Such as: SQL · Go skill" in mended.text
    mended.press("Discard the files")
    assert "no longer kept" in mended.press("Import as shown").alert
    assert "unread" not in names(workspace)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"network": "../x"}, "cannot name a network"),
        ({"levels": "Expert"}, "Write it like Expert=4"),
        ({"columns": "persn=id"}, "persn"),
    ],
)
def test_a_bad_upload_says_why(user, fields, message):
    assert message in preview(user, **{"network": "bad"} | fields).alert
    assert "No file was chosen" in Page.after(user, user.post("/import", data=fields)).alert


def test_only_an_admin_uploads_or_confirms(user, api):
    shown = preview(user, "guarded")
    with api.with_new_key() as analyst:
        assert "Import as shown" not in analyst.get(shown.reply.url).text
        for path in ("/import", *(f"{shown.reply.url}/{act}" for act in ("import", "discard"))):
            assert analyst.post(path, data={"save": "true"}).status_code == 403


def test_an_erasure_reaches_a_preview_and_its_files(user, api, workspace, tmp_path):
    import_staff(workspace, tmp_path, "erasing")
    shown = preview(user, "erasing")
    api.result(api.submit("/v1/networks/erasing/erasures", {"person": "p4"}))
    assert "Bo Reed" in shown.text and "Bo Reed" not in str(api.job(shown.job))
    assert "no longer kept" in shown.press("Import as shown").alert
    assert "Bo Reed" not in preview(user, "erasing").text


def test_the_command_line_has_a_dry_run_too(tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF, encoding="utf-8")
    words = ["import", str(tmp_path / "staff.csv"), "--name", "dry", "--dry-run"]
    printed = CliRunner().invoke(main, words).stdout
    assert "was not changed" in printed and "SQL: Expert" in printed
    assert "dry" not in CliRunner().invoke(main, ["networks"]).stdout
