import json
import os
import subprocess
import sys
from contextlib import contextmanager

from click.testing import CliRunner

from exes.cli import main
from tests.support.servers import Api, eventually
from tests.support.serving import closed_gate


@contextmanager
def serving(home, key=None):
    """Yields the process of `exes serve` and a client with `key`, or with the key it printed."""
    settings = {
        "EXES_HOME": str(home),
        "EXES_API_KEY": "",
        "EXES_WARM": "0",
        "EXES_MAX_CRASHES": "2",
    }
    command = [sys.executable, "-m", "exes", "serve", "--port", "0"]
    with (
        (home / "log").open("a") as log,
        subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            key = key or process.stdout.readline().split()[-1]
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with Api(url, key) as api:
                yield process, api
        finally:
            process.kill()


def test_a_job_outlives_a_stop_and_a_kill_and_its_request_id_follows_it(home, tmp_path):
    with closed_gate(tmp_path) as held:
        with serving(home) as (process, api):
            job = api.running(api.submit("/v1/explanations", held))
            process.terminate()
            assert process.wait() == 0
        with serving(home, api.key) as (process, api):
            api.running(job)
    # Had the orderly stop counted as a crash too, the job would now have failed.
    with serving(home, api.key) as (process, api):
        assert api.result(job)["person"] == "p005"
        assert api.job(job)["attempts"] == 3
        eventually(lambda: "job succeeded" in (home / "log").read_text())
    lines = map(json.loads, (home / "log").read_text().splitlines())
    followed = [line["message"] for line in lines if line.get("request_id") == job["request_id"]]
    followed = [message for message in followed if message != "job abandoned"]
    assert sorted(followed) == ["job started"] * 3 + ["job succeeded", "request"]


def test_a_bad_setting_is_named():
    ran = CliRunner().invoke(main, ["serve"], env={"EXES_QUEUE_LIMIT": "many"})
    assert ran.exit_code == 1
    assert "EXES_QUEUE_LIMIT" in ran.output
