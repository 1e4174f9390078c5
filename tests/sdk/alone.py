"""Run by .ci/installed.sh, where `exes-client` is installed alone and a server holds the demo."""

import os
from importlib.metadata import distributions, requires
from importlib.util import find_spec

import exes_client

if __name__ == "__main__":
    assert sorted(need.split("<")[0] for need in requires("exes-client")) == ["httpx", "pydantic"]
    assert not any(map(find_spec, ["exes", "exes_core", "numpy"]))
    with exes_client.Client(os.environ["EXES_URL"], os.environ["EXES_API_KEY"]) as client:
        answer = client.explain("demo", ["kafka", "sql"], "e009", "counterfactual", "skills")
    assert answer.counterfactuals and answer.summary.codes[1] == "would_flip"
    print(answer.summary.text)
    print("Beside it:", *sorted(each.name for each in distributions()))
