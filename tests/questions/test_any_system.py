import json
import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes_client.errors import BadInput
from exes_core.progress import Progress
from tests.support.networks import network_of, random_network
from tests.support.planted import GUISES, planted_case, put
from tests.support.servers import embedded_server

# (kind, whom it is about, options). Person 0 is picked below, and person 2 is not.
QUESTIONS = [
    ("why", 0, {}),
    ("why", 2, {}),
    ("advice", 2, {}),
    ("advice", 2, {"queries": [["s001"], ["s000", "s002"]]}),
    ("tradeoffs", 0, {}),
    ("tradeoffs", 2, {}),
    ("saliency", 0, {"versus": "p002"}),
    ("counterfactual", 0, {"versus": "p002"}),
    ("rules", 0, {}),
    ("rules", 2, {}),
    ("rules", None, {}),
    ("data_errors", 2, {}),
    ("data_errors", None, {}),
    ("stability", None, {}),
]
NETWORKS = {
    "usual": random_network(3, people=14, skills=6),
    "no collaborations": network_of([[2, 1, 0], [1, 0, 0], [0, 0, 0]]),
}


def spread(skills, links, asked):
    own = skills[:, asked].sum(axis=1)
    return own + links @ own / 3 + 2 * np.eye(len(own))[0] - 2 * np.eye(len(own))[2]


class Watched(Progress):
    def __init__(self, patience=np.inf):
        self.fractions, self.patience = [], patience

    def report(self, stage, fraction):
        self.fractions.append(fraction)

    def out_of_time(self):
        return len(self.fractions) > self.patience


@pytest.mark.parametrize("guise", GUISES)
@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("budget", [8, 13, 40, 150])
def test_every_question_keeps_its_budget_and_answers_or_says_why_not(guise, network, budget):
    case = planted_case(NETWORKS[network], spread, 2, guise)
    for kind, person, options in QUESTIONS:
        progress = Watched()
        result = put(case, kind, person, progress, budget=budget, **options)
        assert result.probes <= budget and (result.rows() or result.reason)
        assert progress.fractions == sorted(progress.fractions) and progress.fractions[-1] <= 1
        assert "not anyone's merit" in result.relative_to
        mentioned = set(re.findall(r'"(p\d{3})"', result.model_dump_json(exclude={"people"})))
        assert mentioned <= {each.person for each in result.people}
        assert not re.search(r"p\d{3}|Person \d", " ".join(result.notes))


@pytest.mark.parametrize("patience", [0, 2, 5, 9])
def test_a_deadline_gives_what_there_is_and_says_so(patience):
    case = planted_case(NETWORKS["usual"], spread, 2)
    for kind, person, options in QUESTIONS:
        progress = Watched(patience)
        result = put(case, kind, person, progress, budget=300, **options)
        assert result.partial or patience
        if result.partial:
            assert result.rows() or result.reason == "deadline", kind


@pytest.mark.parametrize(
    ("kind", "person", "options", "message"),
    [
        ("advice", None, {}, "`person` is required"),
        ("saliency", 0, {}, "`over` is required"),
        ("advice", 2, {"over": "query"}, "keeps the query"),
        ("rules", 0, {"versus": "p001"}, "only for saliency and counterfactual"),
        ("saliency", 0, {"versus": "p000"}, "themselves"),
        ("rules", 0, {"method": "beam"}, "Use auto\\."),
        ("advice", 2, {"queries": [[]]}, "query is empty"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(kind, person, options, message):
    with pytest.raises(BadInput, match=message):
        put(planted_case(NETWORKS["usual"], spread, 2), kind, person, **options)


def test_someone_who_was_filtered_out_is_not_compared():
    eligible = np.packbits(np.arange(14) != 2).tobytes()
    case = planted_case(NETWORKS["usual"], spread, 2, eligible_bits=eligible)
    assert put(case, "saliency", 0, versus="p002").reason == "not_eligible"
    assert put(case, "advice", 2).reason == "not_eligible"


@pytest.mark.parametrize("system", ["gcn", "bfs"])
def test_a_command_a_workspace_and_a_job_give_the_same_answer(demo_home, tmp_path, system):
    home = shutil.copytree(demo_home, tmp_path / "home")
    workspace, query = exes.Workspace(home), ["spark", "kafka"]
    first, last = (workspace.search("demo", query, k=14).results[i].person for i in (1, -1))
    asked = {
        "why": {"person": last},
        "advise": {"person": last},
        "tradeoffs": {"person": last},
        "compare": {"person": first, "versus": last},
        "rules": {"person": last},
        "data_errors": {},
        "stability": {},
    }
    with embedded_server(home) as api, exes.Client(api.url, api.key) as client:
        for name, fields in asked.items():
            options = fields | {"system": system, "budget": 300}
            result = getattr(workspace, name)("demo", query, **options)
            assert result.rows() or result.reason
            assert getattr(client, name)("demo", query, **options) == result
            words = [name.replace("_", "-"), "demo", ", ".join(query)]
            words += [f"--{key}={value}" for key, value in options.items()]
            ran = CliRunner().invoke(main, [*words, "--json"], env={"EXES_HOME": str(home)})
            assert json.loads(ran.stdout) == json.loads(result.to_json())
            assert CliRunner().invoke(main, words, env={"EXES_HOME": str(home)}).exit_code == 0
