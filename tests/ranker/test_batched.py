from dataclasses import replace

import numpy as np
import pytest
import torch

from exes_client.errors import BadInput
from exes_core.definitions import SystemInputs
from exes_core.edits import NOBODY
from exes_core.probes import Probes
from exes_platform.systems import SYSTEMS
from exes_ranker.engine import batched
from tests.support.networks import random_network
from tests.support.rankers import assert_identical, awkward_inquiry, edit_sets, random_gcn

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(6))
def test_the_torch_path_gives_the_engines_bits(seed, device, monkeypatch):
    if seed % 2:
        monkeypatch.setitem(batched._CELLS_AT_ONCE, device, 5000)
    network = random_network(seed, weighted=seed != 2)
    model, inquiry = random_gcn(seed, network.n_skills), awkward_inquiry(seed, network)
    sets = edit_sets(seed, network, inquiry, 80, largest=7)
    probes = Probes.about([0, 1, 9, NOBODY, 28, 29], sets, top=[0, 0, 4, 9, 27, 40][seed])
    engine = SYSTEMS["gcn"].build(SystemInputs(network, model))
    ranker = SYSTEMS["gcn"].build(SystemInputs(network, model, device=device))
    for asked in (probes, replace(probes, order_only=True), probes.take(np.arange(0))):
        assert_identical(ranker.probe(inquiry, asked), engine.probe(inquiry, asked))


def test_a_missing_device_is_refused_with_the_choices():
    network = random_network(0)
    with pytest.raises(BadInput, match=r"no device 'cuda:99'.*Use cpu"):
        SYSTEMS["gcn"].build(
            SystemInputs(network, random_gcn(0, network.n_skills), device="cuda:99")
        )
