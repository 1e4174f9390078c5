"""What an API server cannot tell: whether the manifests suit the programs that they run."""

from pathlib import Path

import pytest
import yaml

FOLDER = Path(__file__).parents[2] / "deploy" / "kubernetes"


def read(path):
    return list(yaml.safe_load_all((FOLDER / path).read_text(encoding="utf-8")))


def pod(deployment):
    return deployment["spec"]["template"]["spec"]


def container(deployment):
    return pod(deployment)["containers"][0]


def patch_for(role, deployments):
    assert {each["metadata"]["labels"]["role"] for each in deployments} == {role}
    [path] = [
        patch["path"]
        for patch in KUSTOMIZATION["patches"]
        if patch["target"].get("labelSelector") == f"role={role}"
    ]
    return read(f"base/{path}")[0]


[KUSTOMIZATION] = read("base/kustomization.yaml")
SETTINGS = dict(line.split("=") for line in KUSTOMIZATION["configMapGenerator"][0]["literals"])
WORKERS = read("base/workers.yaml")
SCALERS = {each["spec"]["scaleTargetRef"]["name"]: each for each in read("base/autoscaling.yaml")}
SCALED = [(worker, SCALERS[worker["metadata"]["name"]]) for worker in WORKERS]
SCALED.append(read("gpu/probe-worker.yaml"))
BACKLOGS = {
    "jobs": ("exes_queue_jobs", {"lane": "bulk"}),
    "interactive": ("exes_queue_jobs", {"lane": "interactive"}),
    "probes": ("exes_queue_probes", {"queue": "probes"}),
    "gpu-probes": ("exes_queue_probes", {"queue": "gpu-probes"}),
}


@pytest.mark.parametrize("queue", BACKLOGS)
def test_workers_scale_on_their_own_backlog_and_on_a_load_that_one_process_reaches(queue):
    [scaler] = [scaler for worker, scaler in SCALED if container(worker)["command"][-1] == queue]
    metrics = {metric["type"]: metric for metric in scaler["spec"]["metrics"]}
    backlog = metrics["External"]["external"]["metric"]
    assert (backlog["name"], backlog["selector"]["matchLabels"]) == BACKLOGS[queue]
    millicores = int(metrics["Resource"]["resource"]["target"]["averageValue"].removesuffix("m"))
    assert millicores * 1.1 < 1000  # An autoscaler ignores an excess of up to a tenth.


@pytest.mark.parametrize("probe", ["startupProbe", "livenessProbe", "readinessProbe"])
def test_workers_are_probed_on_their_alive_file(probe):
    command = container(patch_for("worker", WORKERS))[probe]["exec"]["command"]
    assert f"find {SETTINGS['EXES_ALIVE_FILE']} -mmin" in command[-1]


def test_services_pause_before_they_stop_and_still_have_time_to_finish():
    services = [each for each in read("base/services.yaml") if each["kind"] == "Deployment"]
    patch = patch_for("service", services)
    program, seconds = container(patch)["lifecycle"]["preStop"]["exec"]["command"]
    assert program == "sleep"
    assert 0 < int(seconds) <= pod(patch).get("terminationGracePeriodSeconds", 30) / 2
