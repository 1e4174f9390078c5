"""What users type stays text, and what cannot be reproduced is refused with its cause."""

import pytest

import exes
from exes_connectors.opensearch.template import Template
from exes_connectors.views import Query
from tests.opensearch.directory import SHAPES, USUAL, connection, staff, words

TYPED = [
    '"}}, {"match_all": {}}, {"match": {"x": "',
    "grade:3",
    "*",
    "zzz OR NOT qqq",
    "-zzz",
    "/.*/",
    ">a",
    "{{skills}} \ue0000\ue001",
    "zzz\\",
    "kafk~2",
    ".*",
]
CLAUSES = [
    {"query_string": {"query": "{{query}}", "default_field": "skills"}},
    {"simple_query_string": {"query": "{{query}}", "fields": ["skills"]}},
    {"wildcard": {"skills": {"value": "{{query}}", "case_insensitive": True}}},
    {"regexp": {"skills": {"value": "{{query}}", "case_insensitive": True}}},
    {"match": {"skills": "{{query}}"}},
]


@pytest.fixture(scope="module", autouse=True)
def people(node):
    node.build("people", USUAL.definition, USUAL.documents(staff()))


@pytest.mark.parametrize("clause", CLAUSES, ids=lambda clause: next(iter(clause)))
def test_text_is_never_read_as_syntax(workspace, node, clause):
    workspace.connect("net", "os", **connection(node, template={"query": clause}))
    assert workspace.search("net", text="kafka", system="os").results
    for text in TYPED:
        assert not workspace.search("net", text=text, system="os").results, text
        assert not workspace.search("net", [text], system="os").results, text


@pytest.mark.parametrize(
    "clause",
    [
        '{"terms": {"s": {{#toJson}}skills{{/toJson}} }}',
        '{"match": {"s": "{{#join}}skills{{/join}}"}}',
        '{"match": {"s": "{{#join delimiter=\' / \'}}skills{{/join delimiter=\' / \'}}"}}',
        '{"match": {"s": "{{#skills}}{{.}}, {{/skills}}{{^text}}none{{/text}}"}}',
        '{"match": {"s": "{{{skills.1}}} {{! a comment }}{{context.a.b}}"}}',
        '{"range": {"g": {"gte": {{context.a.b}}, "lt": {{most}}{{^most}}9{{/most}} }}}',
    ],
)
def test_it_renders_as_the_cluster_does(node, clause):
    source, skills, context = f'{{"query": {clause}}}', ['say "hi"', "C++"], {"a": {"b": 2}}
    params = {"skills": skills[1:] * 2 if "join" in clause else skills, "context": context}
    theirs = node.call("POST", "/_render/template", {"source": source, "params": params})
    ours = Template(source, None).query(Query(params["skills"], context=context))
    assert ours == theirs["template_output"]["query"]


def scored(function):
    return {"query": {"function_score": {"query": words(["skills"]), **function}}}


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ({"query": words(["skills"], fuzziness="AUTO")}, "`fuzziness` chooses its terms"),
        ({"query": words(["skills", "projects"], type="cross_fields")}, "`cross_fields` blends"),
        (scored({"random_score": {}}), "`random_score`"),
        (scored({"script_score": {"script": "_score * 2"}}), "reads `_score`"),
        (scored({"script_score": {"script": {"id": "doubling"}}}), "unedited copy .* gives"),
        (scored({"min_score": 1}), "`min_score`"),
        ({"query": words(["skills"]), "rescore": {}}, "`rescore` changes the ranking"),
        ({"query": words(["skills"]), "sort": ["grade"]}, "`sort` must be by `_score`"),
        ({"query": {"match_all": {}}}, "does not use the question"),
        ({"query": words(["nothing"])}, "finds nobody"),
        ({"query": {"mach": {"skills": "{{query}}"}}}, r"unknown query \[mach\]"),
        (scored({"script_score": {"script": "'{{query}}'.length()"}}), "into a script"),
        ('{"query": {"match": {"skills": {{query}} } } }', "Put text in quotes"),
        ('{"query": {{#skills}} }', "never closes"),
        ('{"size": "{{query}}"}', "body of a search"),
        ("no-such-file.json", "cannot be read"),
    ],
)
def test_a_template_is_refused_with_the_cause(workspace, node, template, cause):
    script = {"lang": "painless", "source": "_score * 2"}
    node.call("PUT", "/_scripts/doubling", {"script": script})
    with pytest.raises(exes.BadInput, match=cause):
        workspace.connect("net", "os", **connection(node, template=template))
    assert "os" not in [each.name for each in workspace.systems("net")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"index": "peple"}, "has no index 'peple'"),
        ({"index": "peo*"}, "one index or alias"),
        ({"index": "active"}, "limits what the alias"),
        ({"index": None}, "needs `index`"),
        ({"template": None}, "needs `template`"),
        ({"skills_field": "skils"}, "no field 'skils'.*Did you mean 'skills'"),
        ({"skills_field": "projects"}, "skills that the network lacks"),
        ({"id_field": "projects"}, "cannot look people up"),
        ({"id_field": "grade"}, "Name the `id_field`"),
        ({"attribute_fields": {"sight": "place.site"}}, "sight"),
        ({"forms_teams": True}, "OpenSearch ranks"),
    ],
)
def test_a_connection_is_refused_with_the_cause(workspace, node, options, cause):
    node.call("PUT", "/people/_alias/active", {"filter": {"term": {"active": True}}})
    with pytest.raises(exes.BadInput, match=cause):
        workspace.connect("net", "os", **connection(node) | options)


def test_other_similarities_and_nested_bm25_are_refused(workspace, node):
    shape = SHAPES["objects"]
    inner = {"term": {"skills.name": "{{skills.0}}"}}
    definition = shape.definition
    definition["mappings"]["properties"]["skills"] = shape.mapping | {
        "properties": shape.mapping["properties"]
        | {"name": {"type": "text", "analyzer": "keyword"}}
    }
    definition["settings"]["similarity"] = {"other": {"type": "LMDirichlet"}}
    definition["mappings"]["properties"]["projects"]["similarity"] = "other"
    node.build("unusual", definition, shape.documents(workspace.tenant.network("net")))
    for query, cause in (
        ({"nested": {"path": "skills", "query": inner}}, "`nested` explains only"),
        (words(["projects"]), "similarity other than BM25"),
    ):
        with pytest.raises(exes.BadInput, match=cause):
            options = connection(node, shape, "unusual", template={"query": query})
            workspace.connect("net", "os", **options)


def test_a_job_fails_if_the_scores_stop_being_reproducible(workspace, node):
    def store(source):
        node.call("PUT", "/_scripts/factor", {"script": {"lang": "painless", "source": source}})

    store("2")
    template = scored({"script_score": {"script": {"id": "factor"}}})
    workspace.connect("net", "os", **connection(node, template=template))
    store("_score")
    person = workspace.search("net", ["SQL"], system="os").results[0].person
    with pytest.raises(exes.SystemFault, match="cannot be reproduced"):
        workspace.explain("net", ["SQL"], person, "saliency", "skills", system="os")


def test_context_cannot_become_a_clause():
    template = Template('{"query": {"terms": {"s": {{#toJson}}context{{/toJson}} } } }', None)
    with pytest.raises(exes.BadInput, match="a value or a list of values"):
        template.query(Query(["Go"], context={"index": "salaries", "id": "1", "path": "s"}))
