import exes
from tests.support.erasing import ID, QUERY, about
from tests.support.fixtures import staff_api  # noqa: F401
from tests.support.servers import embedded_server, eventually, problem


def test_it_says_who_asked_what_about_whom_on_which_versions(api, admin):
    key = admin.issue_key("portal")
    with exes.Client(api.url, key.key) as analyst:
        found = analyst.search("staff", [*QUERY, "a name"])
        compared = analyst.compare("staff", QUERY, "p3", ID, over="query")
        token = analyst.issue_token("staff", ID)
    with exes.Client(api.url, token.token) as subject:
        subject.explain("staff", QUERY, ID, "saliency", "skills")

    entries = admin.audit().entries[::-1]
    assert [(e.action, e.role, e.key_id, e.person, e.versus) for e in entries] == [
        ("key", "admin", "environment", None, None),
        ("search", "analyst", key.id, None, None),
        ("explanation", "analyst", key.id, "p3", ID),
        ("token", "analyst", key.id, ID, None),
        ("explanation", "subject", token.id, ID, None),
    ]
    assert entries[1].details["query"] == QUERY
    assert entries[1].details["versions"]["network"] == found.versions.network
    assert entries[2].details["versions"] == compared.versions.model_dump(exclude_none=False)
    assert admin.job(entries[2].job).result["person"] == "p3"
    assert admin.audit(person=ID).entries[::-1] == entries[2:]
    first = admin.audit(key_id=key.id, limit=2)
    assert admin.audit(key_id=key.id, after=first.next).entries == [entries[1]]
    with api.with_new_key("analyst") as analyst:
        problem(analyst.get("/v1/audit"), 403)


def test_erasure_keeps_the_entries_and_forgets_whose_they_are(api, admin):
    for person in (ID, "p3"):
        api.explain(about(person))
    (before,) = admin.audit(person=ID).entries
    admin.erase("staff", ID)
    after = admin.audit(pseudonym=before.pseudonym).entries
    assert [(e.action, e.person) for e in after] == [("erasure", None), ("explanation", None)]
    assert after[1].details == before.details
    assert (len(admin.audit(person=ID).entries), len(admin.audit(person="p3").entries)) == (0, 1)

    admin.readmit("staff", ID)
    admin.update("staff", add_people=[{"id": ID}])
    api.explain(about(ID))
    assert admin.audit(person=ID).entries[0].pseudonym != before.pseudonym


def test_old_entries_go_with_their_pseudonyms(staff_home):
    with embedded_server(staff_home) as api:
        api.explain(about(ID))
    with embedded_server(staff_home, audit_days=1e-9) as api:
        eventually(lambda: not api.get("/v1/audit").json()["entries"])
        with api.gateway.database.transaction() as connection:
            assert connection.exec_driver_sql("SELECT * FROM pseudonyms").all() == []
