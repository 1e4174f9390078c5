"""A loopback server that gives set replies."""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat
from threading import Thread


@contextmanager
def replying(*replies):
    """Each is (status, headers, body), and the last is repeated. Yields the host and its calls."""
    calls, answers = [], chain(replies, repeat(replies[-1]))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(self.rfile.read(int(self.headers.get("content-length", 0))))
            status, headers, body = next(answers)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(OSError):  # The caller may have had enough.
                self.wfile.write(body)

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", calls
        server.shutdown()
