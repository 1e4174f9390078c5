"""Use the web app's pages without a browser."""

import re

import lxml.html

from tests.support.servers import Api

BROWSER = {"accept": "text/html"}
JARGON = re.compile(r"\b(?:probe|budget|gcn|bfs|vbnn|(?:add|remove|set|max)_[a-z]+)|[{}]", re.I)
# Generated people, two of whom share a name.
STAFF = """id,name,site,gender,skill,level
p1,José Díaz,Pune,secret-m,SQL,Expert
p1,José Díaz,Pune,secret-m,Go,Beginner
p2,"Vale, Ana",Berlin,secret-f,SQL,Advanced
p3,Ana Vale,Pune,secret-f,SQL,Beginner
p3,Ana Vale,Pune,secret-f,Payroll,Expert
p4,Bo Reed,Pune,secret-m,SQL,Intermediate
p5,Cy Noor,Berlin,secret-f,Go,Expert
p6,Di Lund,Pune,secret-f,Go,Advanced
"""


def import_staff(workspace, folder, name="staff"):
    (folder / "staff.csv").write_text(STAFF, encoding="utf-8")
    workspace.import_network(name, folder / "staff.csv", attributes=["site"], protected=["gender"])


def signed_in(api, key):
    """A client with nothing but the cookie."""
    client = Api(api.url, None)
    client.headers["origin"] = api.url
    assert client.post("/", data={"key": key}).status_code == 303
    return client


def as_subject(api, network, person):
    token = api.post(f"/v1/networks/{network}/tokens", json={"person": person}).json()["token"]
    return signed_in(api, token)


class Page:
    def __init__(self, client, reply):
        self.client, self.reply, self.status = client, reply, reply.status_code
        self.root = lxml.html.fromstring(reply.text, base_url=str(reply.url))
        self.root.make_links_absolute()

    @classmethod
    def at(cls, client, address, **params):
        reply = client.get(address, params=params or None, follow_redirects=True)
        return cls(client, reply)

    @classmethod
    def after(cls, client, reply):
        """Where a form led. A job is waited for."""
        if reply.next_request is None:
            return cls(client, reply)
        if (path := reply.next_request.url.path).startswith("/jobs/"):
            client.get(f"/v1{path}", params={"wait": 120})
        return cls.at(client, reply.next_request.url)

    def texts(self, path):
        return [" ".join(each.text_content().split()) for each in self.root.xpath(path)]

    @property
    def text(self):
        return " ".join(" ".join(self.root.xpath("//body//text()")).split())

    @property
    def heading(self):
        return self.texts("//h1")[0]

    @property
    def alert(self):
        return self.texts("//*[@role='alert']")[0]

    @property
    def job(self):
        return {"id": self.reply.url.path.rpartition("/")[2]}

    def link(self, text):
        return self.root.xpath("//a[contains(., $text)]/@href", text=text)[0]

    def follow(self, text):
        return Page.at(self.client, self.link(text))

    def press(self, label, **typed):
        """Send the form as it stands, but for what is `typed`."""
        named = "//button[normalize-space() = $label or @aria-label = $label]"
        button = self.root.xpath(named, label=label)[0]
        form = next(button.iterancestors("form"))
        fields = [(name, value) for name, value in form.form_values() if name not in typed]
        fields += [
            *typed.items(),
            *[(button.get("name"), button.get("value"))] * ("name" in button.attrib),
        ]
        if form.method == "GET":
            return Page.after(self.client, self.client.get(form.action, params=fields))
        return Page.after(self.client, self.client.post(form.action, data=dict(fields)))
