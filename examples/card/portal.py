"""A staffing portal shows an employee, on its own page, why a search did or did not pick them.

    exes demo
    export EXES_API_KEY=choose-a-long-key
    EXES_CARD_ORIGINS=http://localhost:8001 exes serve &
    python examples/card/portal.py      # then open http://localhost:8001

The key stays on the portal's server. The browser gets a token for one person and five minutes.
"""

import os
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template
from urllib.parse import urlencode

import exes

NETWORK, SKILLS = "demo", "kafka, sql"
SIGNED_IN = "e009"  # A generated employee. A real portal takes this from its own session.

PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Staffing portal</title>
<link rel="icon" href="data:,">
<body style="font-family: system-ui; max-width: 40rem; margin: 2rem auto; padding: 0 1rem">
<h1>Open role: data engineer</h1>
<p>This role needs $skills. Here is where you stand.</p>
<script>
  addEventListener("message", ({ source, data }) => {
    const card = document.querySelector("iframe");
    if (source === card.contentWindow && data.exesCardHeight) card.height = data.exesCardHeight;
  });
</script>
<iframe title="Why you were or were not picked" src="$card" width="100%" style="border: 0"></iframe>
""")


def portal(url, key, port):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with exes.Client(url, key) as client:
                token = client.issue_token(NETWORK, SIGNED_IN, minutes=5).token
            card = f"{url}/card#{urlencode({'token': token, 'skills': SKILLS})}"
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(PAGE.substitute(skills=escape(SKILLS), card=escape(card)).encode())

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    server = os.environ.get("EXES_URL", "http://127.0.0.1:8000")
    portal(server, os.environ["EXES_API_KEY"], 8001).serve_forever()
