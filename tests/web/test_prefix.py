"""The web app behind a proxy that serves it under a path of a larger site."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
from playwright.sync_api import expect

PREFIX = "/hr/exes"


@contextmanager
def proxy_to(url, strays):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(f"{PREFIX}/"):
                strays.append((self.path, self.headers["cookie"]))
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            sent = {"content": body, "headers": dict(self.headers), "trust_env": False}
            reply = httpx.request(self.command, url + self.path.removeprefix(PREFIX), **sent)
            self.send_response(reply.status_code)
            for header in reply.headers.multi_items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(reply.content)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_nothing_leaves_the_prefix_not_even_the_key(browser, api):
    strays = []
    with proxy_to(api.url, strays) as site, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site}{PREFIX}/search?network=demo&skills=kafka")
        page.get_by_label("Key or personal token").fill(api.key)
        page.keyboard.press("Enter")
        page.get_by_label("Ask about anyone").fill("a")
        expect(page.get_by_role("option").filter(has=page.locator("small")).first).to_be_visible()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Why not").first.click()
        expect(page.locator("#questions")).to_be_visible()
        links = page.evaluate(
            "[...document.querySelectorAll('a[href], form')].map(e => e.href || e.action)"
        )
        assert len(links) > 8 and all(link.startswith(f"{site}{PREFIX}/") for link in links)
        context.new_page().goto(f"{site}/payroll")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Key or personal token")).to_be_visible()
    assert [each for each in strays if "favicon" not in each[0]] == [("/payroll", None)]
