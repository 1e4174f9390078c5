"""A real OpenSearch node on a free loopback port, and indices on it."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import orjson

from deploy.local.topology import free_ports

INSTALLED = (Path(__file__).parents[2] / ".tools/opensearch").resolve()
_START_SECONDS = 180


class Node(httpx.Client):
    def __init__(self, url):
        self.url = url
        super().__init__(base_url=url, timeout=120, trust_env=False)

    def call(self, method, path, body=None):
        reply = self.request(method, path, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def build(self, index, definition, documents):
        """A fresh index of the documents, which are given by id."""
        self.delete(f"/{index}")
        self.call("PUT", f"/{index}", definition)
        self.add(index, documents)

    def add(self, index, documents):
        lines = [
            orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
            for key, source in documents.items()
            for line in ({"index": {"_id": key}}, source)
        ]
        headers = {"content-type": "application/x-ndjson"}
        path = f"/{index}/_bulk?refresh=true&filter_path=errors,items.*.error"
        reply = self.post(path, content=b"".join(lines), headers=headers)
        assert not reply.raise_for_status().json()["errors"], reply.text[:1000]

    def ranking(self, index, query, size=10_000):
        """Ids and scores, with ties by id."""
        body = {"query": query, "size": size, "_source": False}
        hits = self.call("POST", f"/{index}/_search", body)["hits"]["hits"]
        return sorted(((hit["_id"], hit["_score"]) for hit in hits), key=lambda h: (-h[1], h[0]))

    def state(self, index):
        """Any write changes this."""
        stats = self.call("GET", f"/{index}/_stats/docs,indexing")["_all"]["primaries"]
        writes = [stats["indexing"][name] for name in ("index_total", "delete_total")]
        return writes, stats["docs"], self.call("GET", f"/{index}")

    def scratch_indices(self):
        return sorted(self.call("GET", "/exes-*/_alias?expand_wildcards=all"))


@contextmanager
def opensearch():
    home, (port, transport) = INSTALLED / "libexec/opensearch", free_ports(2)
    if not home.exists():
        raise FileNotFoundError("OpenSearch is missing. On Debian, `deploy/ci.sh` installs it.")
    (home / "plugins").mkdir(exist_ok=True)
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="opensearch-") as name:
        folder = Path(name)
        shutil.copytree(home / "config", folder / "config")
        options = folder / "config/jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{folder}/"))
        for path in [folder, *folder.rglob("*")] if user else ():
            shutil.chown(path, user)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": transport,
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(INSTALLED / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": name,
            "OPENSEARCH_JAVA_OPTS": "-Xms1g -Xmx1g",
        }
        command = [home / "bin/opensearch", *(f"-E{key}={each}" for key, each in settings.items())]
        with (folder / "output").open("wb") as output:
            process = subprocess.Popen(
                command, env=environment, user=user, cwd=folder, stdout=output, stderr=output
            )
        try:
            with Node(f"http://127.0.0.1:{port}") as node:
                _wait_for(node, process, folder / "output")
                yield node
        finally:
            process.kill()
            process.wait()


def _wait_for(node, process, output):
    until = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < until:
        with suppress(httpx.TransportError):
            if node.get("/_cluster/health?wait_for_status=yellow").is_success:
                return
        time.sleep(0.2)
    raise ChildProcessError(f"OpenSearch did not start:\n{output.read_text()[-3000:]}")
