import json

import pytest

import exes

STAFF = """id,name,site,grade,gender,hired,manager,salary band
ana,Ana Ruiz,Pune,3,f,2019-03-01,eli-9041,B
bo,Bo Lind,Berlin,5,m,2021-07-15,eli-9041,C
cy,Cy Okoro,berlin,2,x,2023-01-09,eli-9041,A
di,Di Sato,Berlin,4.0,f,,bo,B
eli-9041,Eli Marsh,Lima,7,m,2010-05-05,,D
fay,Fay Novak,,1,f,2024-02-02,bo,A
"""
WORKS = [
    ("Kafka lag alerts", "Consumer lag grew until Eli Marsh tuned it.", ["kafka"], ["ana", "bo"]),
    ("Kafka exactly once", "Transactions across topics.", ["kafka"], ["ana"]),
    ("Moving to k8s", "Helm charts for the brokers.", ["k8s", "kafka"], ["ana", "cy"]),
    ("Cluster upgrade", "Rolling nodes without downtime.", ["Kubernetes"], ["bo"]),
    ("Glossary", "Terms for translators.", ["machine", "translation"], ["di"]),
    (
        "Surface codes",
        "Decoding noisy syndromes.",
        ["quantum-error-correction"],
        ["eli-9041", "di"],
    ),
]


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "staff.csv").write_text(STAFF)
    (folder / "aliases.csv").write_text("k8s,Kubernetes\nkube,k8s\nrdbms,databases\n")
    works = [
        {"id": f"w{n}", "title": title, "text": text, "tags": tags, "members": members}
        | {"date": f"202{n}-01-02", "url": f"https://wiki.example/{n}"}
        for n, (title, text, tags, members) in enumerate(WORKS)
    ]
    (folder / "works.jsonl").write_text("\n".join(map(json.dumps, works)))
    return folder


@pytest.fixture
def options(files):
    kept = {"attributes": ["site", "grade", "hired", "manager"], "protected": ["gender"]}
    return kept | {"aliases": files / "aliases.csv"}


@pytest.fixture
def workspace(tmp_path, files, options):
    workspace = exes.Workspace(tmp_path / "home")
    workspace.imported = workspace.import_network("acme", files, **options)
    return workspace
