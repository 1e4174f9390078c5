import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.sparse import coo_array

from benchmarks.unit import forward_pass
from exes_client.errors import Cancelled
from exes_core.bundle import Bundle
from exes_core.definitions import SystemInputs
from exes_core.edits import REMOVE_SKILL, EditSets, EditTable
from exes_core.edits.dispatch import edited_network
from exes_core.inquiry import Keyword, Query
from exes_core.probes import Probes
from exes_core.progress import Progress
from exes_ingest.building import Split, Work, hold_out
from exes_platform.storage.packing import packed
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.gcn.definition import GcnSettings
from exes_ranker.rankers.gcn.skills import rarity_of
from exes_ranker.rankers.gcn.training import folds
from exes_ranker.rankers.gcn.training.model import Gcn
from exes_ranker.rankers.gcn.training.quality import first_found, recall
from exes_ranker.rankers.gcn.training.sampling import sampled
from tests.support.building import network_from_arrays, network_from_works
from tests.support.networks import inquiry_for, random_network
from tests.support.rankers import assert_identical, organisation, plain_gcn, quick_gcn

GCN = SYSTEMS["gcn"]


def everyones_scores(network, model, inquiry):
    probes = Probes.about(range(network.n_people), EditSets.single())
    return GCN.build(SystemInputs(network, model)).probe(inquiry, probes).scores[0]


def test_gcn_beats_match_where_common_tags_mislead_and_becomes_the_default(trained):
    metrics = trained.meta["metrics"]
    assert metrics["held_out_works"] == 60
    assert metrics["gcn_recall"] > max(0.8, metrics["match_recall"])
    assert GCN.trainer.leads(trained)


@pytest.mark.parametrize("metrics", [{}, {"gcn_recall": 0.4, "match_recall": 0.4}])
def test_match_stays_the_default_unless_gcn_did_better(metrics):
    assert not GCN.trainer.leads(Bundle(meta={"metrics": metrics}))


def test_gcn_learns_that_one_skill_stands_for_another():
    """Few of a guild have yet worked on its topic, so only their guild's skill finds the rest."""
    rng, guilds, people = np.random.default_rng(0), 30, 300
    ids = [f"p{person:03}" for person in range(people)]
    workers = rng.integers(people, size=400)
    works = [Work(f"w{n}", [ids[p]], tags=[f"topic{p % guilds}"]) for n, p in enumerate(workers)]
    skills = coo_array(np.tile(np.eye(guilds), (people // guilds, 1)))
    names = [f"guild{guild}" for guild in range(guilds)]
    network = network_from_arrays(ids, ids, names, skills, np.zeros((0, 2), int), works)
    split = hold_out(network, np.arange(len(works)) < 100)
    found = []
    for options in ({"steps": 1, "learning_rate": 1e-9}, {"steps": 60, "prior": 0.1}):
        model = quick_gcn(split.train, hidden=64, embedding=32, **options)
        ranker = GCN.build(SystemInputs(split.train, model))
        found.append(recall(first_found(ranker, split.queries, 10), split.members))
    assert found[0] < 0.8 < 0.95 < found[1], found


def test_a_seed_gives_one_model_with_any_number_of_threads(company, trained):
    threads = torch.get_num_threads()
    torch.set_num_threads(threads + 1)
    try:
        assert quick_gcn(company).content_hash() == trained.content_hash()
    finally:
        torch.set_num_threads(threads)
    assert not np.array_equal(quick_gcn(company, seed=1).arrays["first"], trained.arrays["first"])


@pytest.mark.filterwarnings("ignore:Sparse CSR")
def test_the_engine_scores_as_the_module_that_is_trained(company):
    rng, work = np.random.default_rng(0), [0]
    module = Gcn(company.n_skills, 16, 8, rng)
    for parameter in module.parameters():
        parameter.data += torch.tensor(rng.normal(0, 0.3, parameter.shape)).float()
    split = Split(company, company.works.skills[work], company.works.members[work])
    batch = folds.Fold.of(split, 2.0, torch.device("cpu")).draw(rng)[0]
    model = Bundle(module.arrays(rarity_of(company)), {"usual_weight": 2.0})
    scores = everyones_scores(company, model, inquiry_for(*batch.asked)) * batch.weights[0].item()
    np.testing.assert_allclose(module(batch).detach()[0], scores[batch.candidates], atol=1e-3)


def test_the_timed_forward_pass_is_the_same_model(company, trained):
    query = Query((Keyword(2, 3.0), Keyword(9)))
    expected = plain_gcn(trained)(company, query)
    np.testing.assert_allclose(forward_pass(company, trained, query)(), expected, atol=1e-3)


def test_a_stored_model_ranks_the_same_without_importing_torch(company, trained, tmp_path):
    for name, bundle in (("network", company.to_bundle()), ("model", trained)):
        (tmp_path / name).write_bytes(b"".join(packed(bundle)))
    program = """
import sys
from pathlib import Path
import numpy as np
from exes_platform.storage.packing import unpacked
from exes_core.network import Network
from exes_core.definitions import SystemInputs
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.gcn.training.quality import first_found
network, model = (unpacked(np.fromfile(Path(sys.argv[1], n), "u1")) for n in ("network", "model"))
network = Network.from_bundle(network)
ranker = SYSTEMS["gcn"].build(SystemInputs(network, model))
print(first_found(ranker, network.works.skills[:2], 5).tolist(), "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    listed = first_found(GCN.build(SystemInputs(company, trained)), company.works.skills[:2], 5)
    assert printed.strip() == f"{listed.tolist()} False"


def test_a_model_never_answers_from_the_encoding_of_another_network(company, trained):
    edits = EditTable.of(REMOVE_SKILL, 0, company.skills_of(0), 0)
    inquiry, changed = inquiry_for(company.skills_of(0)[0]), edited_network(company, edits)
    assert_identical(
        GCN.build(SystemInputs(changed, trained)).probe(
            inquiry, Probes.about([0], EditSets.single())
        ),
        GCN.build(SystemInputs(company, trained)).probe(
            inquiry, Probes.about([0], EditSets.single(edits))
        ),
    )


def test_a_carried_model_keeps_old_skills_knows_new_ones_and_forgets_leavers(company, trained):
    works = [Work("a", ["x", "y"], tags=["aardvarks", "f3-1"]), Work("b", ["z"], tags=["f0-0"])]
    new = network_from_works(works)
    carried = GCN.trainer.prepare(GCN.trainer.carry(trained, company, new), new)
    np.testing.assert_array_equal(
        carried.arrays["first"][new.skill("f3-1")], trained.arrays["first"][company.skill("f3-1")]
    )
    x, y, z = everyones_scores(new, carried, inquiry_for(new.skill("aardvarks")))
    assert x == y > z
    assert all(company.n_people not in array.shape for array in carried.arrays.values())
    unrelated = network_from_works([Work("a", ["x"], tags=["aardvarks"])])
    assert GCN.trainer.carry(trained, company, unrelated) is None


def test_too_few_works_are_reported_with_what_to_do(company):
    assert GCN.trainer.lacks(company) is None
    assert "has 0. Import more works" in GCN.trainer.lacks(random_network(0))
    assert "has 19." in GCN.trainer.lacks(organisation(0, works=19))


@pytest.mark.parametrize("tags", [3, 20], ids=["shared tags", "no tag twice"])
def test_five_people_who_work_alone_can_be_trained_on(tags):
    works = [Work(f"w{n}", [f"p{n % 5}"], tags=[f"t{n % tags}"]) for n in range(20)]
    network = network_from_works(works)
    scores = everyones_scores(network, quick_gcn(network), inquiry_for(0))
    assert network.weight(scores.argmax(), 0) > 0


def test_a_large_network_is_trained_on_a_close_knit_part_and_ranks_everyone():
    network = organisation(0, people=1200, works=4000, fields=100)
    part = sampled(network, 300, np.random.default_rng(0))
    assert part.n_people == 300
    # A uniform quarter of the people would keep a sixteenth of the collaborations.
    assert part.n_collaborations > network.n_collaborations / 6
    person = network.person(part.person_ids[7])
    assert [part.skill_names[s] for s in part.skills_of(7)] == [
        network.skill_names[s] for s in network.skills_of(person)
    ]
    assert len(quick_gcn(network, most_people=300, steps=4).arrays["hidden"]) == network.n_people


def test_training_reports_rising_progress_and_can_be_cancelled(company):
    seen = []

    class Impatient(Progress):
        def report(self, stage, fraction):
            seen.append(fraction)
            if fraction > 0.3:
                raise Cancelled("Stopped.")

    with pytest.raises(Cancelled):
        GCN.trainer.train(company, GcnSettings(steps=8, hidden=4, embedding=4), 0, Impatient())
    assert seen == sorted(seen)


def test_only_its_own_folder_names_the_ranker():
    sources = (
        Path(__file__).parents[2] / each for each in ("app", "gateway", "services", "libs", "sdk")
    )
    naming = [
        path
        for folder in sources
        for path in folder.rglob("*.py")
        if re.search(r"""["'`]gcn\b""", path.read_text())
    ]
    assert naming and all("gcn" in path.parts for path in naming)
