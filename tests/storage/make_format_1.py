"""Makes `format_1.tar.xz`. Run it with the release at commit 992e409: `python FILE FOLDER`.

The home holds generated people. `answers.json` has what that release said about them.
"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import exes

folder = Path(sys.argv[1])
home, works = folder / "home", folder / "works.jsonl"
lines = (
    {"id": n, "title": "Work", "tags": [f"t{n % 7}"], "members": [f"p{n % 21}", f"p{n % 5}"]}
    for n in range(60)
)
works.write_text("\n".join(map(json.dumps, lines)))
workspace = exes.Workspace(home)
workspace.import_network("staff", works)
workspace.train("staff", "embedding", words=1000, dimensions=8)
workspace.train("staff", "links", steps=2, dimensions=8)
workspace.train("staff", "vbnn", steps=2, hidden=8)
answers = []
for seed in (0, 1):
    workspace.train("staff", "gcn", steps=2, hidden=8, embedding=4, seed=seed)
    answers.append(workspace.search("staff", ["t1", "t2"], system="gcn"))
workspace.update("staff", add_people=[{"id": "new"}], add_skills=[{"person": "new", "skill": "t1"}])
answers += [
    workspace.search("staff", ["t1", "t2"], system=name) for name in ("gcn", "vbnn", "match")
]
workspace.connect("staff", "mine", url="http://127.0.0.1:9/rank")
exes.Workspace(home, tenant="rival").import_network("staff", works)

with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
settings = {"EXES_HOME": str(home), "EXES_API_KEY": "an-admin-key-for-tests"}
command = [sys.executable, "-m", "exes", "serve", "--port", str(port)]
with subprocess.Popen(command, env=os.environ | settings) as server:
    time.sleep(10)
    client = exes.Client(f"http://127.0.0.1:{port}", settings["EXES_API_KEY"])
    explained = client.explain(
        "staff", ["t1", "t2"], "p3", "counterfactual", "skills", system="gcn"
    )
    key = client.issue_key("reader").key
    server.terminate()
said = {"searches": [each.model_dump() for each in answers], "explained": explained.model_dump()}
(folder / "answers.json").write_text(json.dumps(said | {"key": key}))
