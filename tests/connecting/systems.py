"""Systems as users write them, and real endpoints to put them behind."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from exes_platform.http.server import bind, server_for, url_of

QUERY = ["s001", "s002"]


def rank(network, query):
    own = dict.fromkeys(network.people, 0.0)
    for skill in query:
        for person, level in network.holders_of(skill).items():
            own[person] += level * query.weights[skill] * (level >= query.least[skill])
    return {p: own[p] + sum(map(own.get, network.collaborators_of(p))) / 4 for p in own}


def form(network, query):
    """The leader and, for each skill, their collaborator who is best at it."""
    team = {query.leader}
    for skill in query:
        holders = network.holders_of(skill)
        near = [p for p in network.collaborators_of(query.leader) if p not in query.exclude]
        team.update(sorted(filter(holders.get, near), key=holders.get)[-1:])
    return team


@contextmanager
def served(app):
    with bind("127.0.0.1", 0) as listener:
        server = server_for(app)
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def hand_written(answer):
    """An endpoint that knows nothing of ExES. `answer(ask)` gives a reply, or (status, headers)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, headers = reply if isinstance(reply, tuple) else (200, {})
            body = json.dumps(reply).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def by_id(ask):
    """The least that the protocol asks for. It ranks by id, whatever the edits."""
    ranks = [int(person[1:]) + 1 for person in ask["people"]]
    top = [f"p{number:03}" for number in range(ask["top"])]
    return {"outcomes": [{"ranks": ranks, "top": top} for _ in ask["variants"]]}
