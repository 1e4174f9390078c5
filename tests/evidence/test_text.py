from itertools import combinations

import numpy as np
import pytest

import exes
from exes_core.text.phrases import MOST_PHRASES, phrases_of, without
from exes_platform.publishing import publish
from exes_platform.systems import SYSTEMS
from tests.support.evidence import TOPICS, built, random_works

TEXT = "Who has run Kafka on k8s? We see consumer lag after a cluster upgrade."


def picked(result):
    return [each.person for each in result.rows()]


def test_text_alone_goes_to_the_works_or_else_is_read_for_its_skills(workspace):
    by_works = workspace.search("acme", text="consumer lag", k=3)
    assert (by_works.system, picked(by_works)[:2]) == ("votes", ["ana", "bo"])
    assert [each.matches_nothing for each in by_works.results] == [False, False, True]
    by_skills = workspace.search("acme", text=TEXT, system="match")
    assert by_skills.skills_from_text == ["kafka", "Kubernetes"]
    assert by_skills.results == workspace.search("acme", ["kafka", "kubernetes"]).results
    assert "“kafka” and “Kubernetes”" in by_skills.summary.text
    assert workspace.team("acme", text=TEXT).ranker == "votes"
    assert picked(workspace.team("acme", text="consumer lag", system="votes", k=2)) == ["ana", "bo"]
    assert "text was not used" in workspace.search("acme", ["kafka"], text=TEXT).notes[0]
    with pytest.raises(exes.BadInput, match="names none"):
        workspace.search("acme", text="Is it on?", system="match")
    with pytest.raises(exes.BadInput, match="100000"):
        workspace.search("acme", text="a" * 100_001)


def test_an_unknown_skill_is_never_dropped_in_silence(workspace):
    result = workspace.search("acme", ["kafka", "Kubernets", "error-correction"])
    assert result.suggestions == {
        "Kubernets": ["Kubernetes"],
        "error-correction": ["quantum-error-correction"],
    }
    assert result.summary.codes[:2] == ["unknown_skills", "suggestions"]
    assert "those were left out" in result.summary.text
    result = workspace.search("acme", ["Machine Translation", "kube", "quantum error correction"])
    assert result.read_as == {
        "Machine Translation": ["machine", "translation"],
        "kube": ["Kubernetes"],
        "quantum error correction": ["quantum-error-correction"],
    }
    assert workspace.search("acme", ["kafka", "machine oil"]).dropped_skills == ["machine oil"]


def test_a_level_that_nobody_has_is_said_and_those_who_match_nothing_are_marked(workspace):
    asked = [{"skill": "kafka", "least_level": 30}]
    result = workspace.search("acme", asked)
    assert result.summary.codes == ["unmet_levels", "nobody_matches"]
    assert all(each.matches_nothing for each in result.results)
    assert (
        "matches_nothing"
        in workspace.explain("acme", asked, "ana", "saliency", "skills").summary.codes
    )
    marks = {
        each.person: each.matches_nothing
        for each in workspace.search("acme", ["machine"], k=3).results
    }
    assert marks == {"di": False, "eli-9041": False, "ana": True}


def test_aliases_merge_skills_and_change_through_updates(workspace):
    assert [(d.what, d.examples) for d in workspace.imported.dropped] == [("aliases", ["rdbms"])]
    assert {s.name: s.people for s in workspace.skills("acme").skills}["Kubernetes"] == 3
    workspace.update(
        "acme",
        add_aliases=[{"alias": "machine", "skill": "translation"}],
        remove_aliases=["KUBE"],
        add_skills=[{"person": "fay", "skill": "k8s"}],
    )
    export = workspace.export("acme")
    assert export.aliases == {"k8s": "Kubernetes", "machine": "translation"}
    assert [list(p.skills) for p in export.people if p.id in ("di", "fay")] == [
        ["quantum-error-correction", "translation"],
        ["Kubernetes"],
    ]
    for changes, said in (
        ({"add_aliases": [{"alias": "x", "skill": "kafk"}]}, "Did you mean 'kafka'"),
        ({"add_aliases": [{"alias": "Kubernetes", "skill": "k8s"}]}, "circle"),
        ({"remove_aliases": ["k8"]}, "Did you mean 'k8s'"),
    ):
        with pytest.raises(exes.ExesError, match=said):
            workspace.update("acme", **changes)


@pytest.mark.parametrize(
    "content",
    [
        "k8s,Kubernetes",
        "\ufeffSkill;Synonyms\r\nKubernetes;k8s, kube\r\n;\r\n",
        "alias\tskill\n k8s \tkubernetes",
    ],
)
def test_a_file_of_aliases_as_people_save_it(workspace, files, content):
    (files / "aliases.csv").write_text(content)
    workspace.import_network("again", files, aliases=files / "aliases.csv")
    assert workspace.export("again").aliases["k8s"].lower() == "kubernetes"


def test_phrases_are_few_and_cover_every_telling_word():
    rng = np.random.default_rng(0)
    for count in (1, 5, 40, 300, 5000):
        text = "".join(
            w + rng.choice([" ", " of the ", ", ", ". ", " (", "\n"])
            for w in rng.choice(TOPICS, count)
        )
        phrases = [text[start:end] for start, end in phrases_of(text)]
        assert 0 < len(phrases) <= MOST_PHRASES and without(text, phrases) is None
    assert [TEXT[a:b] for a, b in phrases_of(TEXT)] == [
        "run Kafka",
        "k8s",
        "see consumer lag",
        "cluster upgrade",
    ]
    assert phrases_of("of the ?") == []


def counting_words(network, query):
    asked = set((query.text or "").replace(",", " ").split())
    return {
        p: sum(len(asked & set(w.title.split())) for w in network.works_of(p))
        for p in network.people
    }


@pytest.mark.parametrize("system", [*SYSTEMS, "own", "batched"])
def test_dropping_phrases_equals_asking_the_shorter_text(tmp_path, system):
    workspace = exes.Workspace(tmp_path)
    publish(workspace.tenant.store, "net", built(random_works(3, False)))
    workspace.connect("net", "own", function=counting_words)
    workspace.connect(
        "net",
        "batched",
        batched=True,
        function=lambda n, q, variants: [counting_words(n, q) for _ in variants],
    )
    if system in SYSTEMS and SYSTEMS[system].trainer:
        workspace.train("net", system, steps=3)
    ask = workspace.team if system in SYSTEMS and SYSTEMS[system].forms_teams else workspace.search
    text = "kafka spark, parser of tensor lattice; enzyme harbour, violin, glacier pigment, turbine"
    asked = {"system": system, "k": 5} | ({"leader": "p03"} if system == "bfs" else {})
    phrases, rng, seen = [text[a:b] for a, b in phrases_of(text)], np.random.default_rng(0), set()
    for size in (1, 2, 3, 4, 5):
        dropped = rng.choice(phrases, size, replace=False).tolist()
        edits = [{"op": "remove_phrase", "phrase": phrase.upper()} for phrase in dropped]
        found = picked(ask("net", text=text, edits=edits, **asked))
        assert sorted(found) == sorted(picked(ask("net", text=without(text, dropped), **asked)))
        seen.add(tuple(found))
    assert len(seen) > 1
    person = picked(ask("net", text=text, **asked))[-1]
    result = workspace.explain(
        "net", text=text, person=person, kind="counterfactual", over="text", max_edits=6, **asked
    )
    saliency = workspace.explain(
        "net", text=text, person=person, kind="saliency", over="text", **asked
    )
    assert sorted(each.feature.phrase for each in saliency.attributions) == sorted(phrases)
    best = result.counterfactuals[0]
    assert best.minimality == "proven"
    for fewer in combinations(phrases, len(best.edits) - 1):
        assert person in picked(ask("net", text=without(text, fewer), **asked))
