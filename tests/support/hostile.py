"""Endpoints that misbehave, on loopback. Each stops when its block ends."""

import gzip
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@contextmanager
def hostile_endpoints(port=0):
    """Yields the host, and the paths being held. `/drip` sends a byte every 0.2 s, `/silent`
    nothing, and `/bomb` a small reply that unpacks to 100 MB."""
    over, held, bomb = Event(), [], gzip.compress(bytes(100_000_000), 1)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            held.append(self.path)
            with suppress(OSError):
                getattr(self, self.path.strip("/"))()
            held.remove(self.path)

        def drip(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
            while not over.wait(0.2):
                self.wfile.write(b" ")

        def silent(self):
            over.wait()

        def bomb(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + bomb)

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", port), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", held
        finally:
            over.set()
            server.shutdown()
