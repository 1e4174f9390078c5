"""A generated network with one unmistakable person, and ways to leave and find traces of them."""

import json
import re
import subprocess
from compression import zstd
from pathlib import Path

from tests.support.servers import Api

ID, NAME = "zq-8841-vx", "Zorblax Quenneville"
TRACE = re.compile(rb"zq-8841-vx|zorblax|quenneville", re.IGNORECASE)
QUERY = ["t1", "t2"]


def works_file():
    def member(number):
        return {"id": ID, "name": NAME} if number == 1 else {"id": f"p{number}"}

    works = [
        {
            "id": n,
            "title": "Work",
            "tags": [f"t{n % 7}"],
            "members": [*map(member, {n % 21, n % 5})],
        }
        for n in range(60)
    ]
    works.append({"id": f"by-{ID}", "title": f"In honour of {NAME}", "members": [member(2)]})
    return "\n".join(map(json.dumps, works)).encode()


def upload(api, network):
    files = [("files", ("works.jsonl", works_file()))]
    return api.post(f"/v1/networks/{network}/imports", files=files).raise_for_status().json()


def about(person, network="staff", **changes):
    asked = {"network": network, "query": QUERY, "k": 2, "person": person, "system": "match"}
    return asked | {"kind": "saliency", "over": "query"} | changes


def leave_traces(api, network="staff"):
    """Ended jobs that each mention the person in another way, and a client with their token."""
    token = api.post(f"/v1/networks/{network}/tokens", json={"person": ID}).json()["token"]
    subject = Api(api.url, token)
    labelled = {"idempotency-key": ID, "x-request-id": f"about-{ID}"}
    questions = [
        about("p3", network, exclude=[ID]),
        about("p3", network, versus=ID),
        about("p3", network, k=21),
        about("p3", network, text=f"Someone like {NAME.upper()}"),
        about("p3", network, query=[*QUERY, NAME]),
    ]
    updates = [
        {"add_people": [{"id": ID, "name": "Zorblax Q."}]},
        {"remove_people": [f"{ID[:-1]}y"]},  # Its error suggests the right id.
    ]
    jobs = [
        subject.submit("/v1/explanations", about(ID, network)),
        api.post("/v1/explanations", json=about(ID, network), headers=labelled).json(),
        *api.submit("/v1/batches", {"explanations": questions})["jobs"],
        *(api.submit(f"/v1/networks/{network}/updates", update) for update in updates),
    ]
    states = [api.job(job, wait=60)["state"] for job in jobs]
    assert states == ["succeeded"] * (len(jobs) - 1) + ["failed"]
    api.post(f"/v1/networks/{network}/search", json={"query": [*QUERY, NAME]}).raise_for_status()
    return jobs, subject


def erase(api, network="staff", person=ID, headers=None):
    reply = api.post(f"/v1/networks/{network}/erasures", json={"person": person}, headers=headers)
    return api.result(reply.raise_for_status().json())


def files_with_traces(folder):
    # In a process of its own: closing a database's file would drop this one's locks on it.
    grep = ["grep", "-rlaiE", TRACE.pattern, "."]
    found = subprocess.run(grep, cwd=folder, capture_output=True, text=True).stdout.split()
    found += [str(path) for path in folder.rglob("*") if TRACE.search(bytes(path))]
    return found + [str(path) for path in folder.rglob("*.zst") if has_traces(path.read_bytes())]


def unpacked_file(content):
    """Even if it was cut short."""
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        return zstd.ZstdDecompressor().decompress(content)
    return content


def has_traces(content):
    return bool(TRACE.search(unpacked_file(content)))


def deleted_but_mapped(process, folder):
    """Files of `folder` that are gone, yet still in this process's memory."""
    maps = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
    return [
        line for line in maps if str(folder) in line and "~" in line and line.endswith("(deleted)")
    ]
