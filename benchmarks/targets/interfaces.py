"""Every question about `gcn`, through each interface. Each call gets a query of its own."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import exes
from benchmarks.targets.every_question import Question, questions, request_for
from benchmarks.targets.processes import run_command, serving
from benchmarks.thesis.tables import Row, print_table
from exes_core.wording.phrases import query_phrase
from tests.support.pages import Page, signed_in
from tests.support.servers import Api

_COMMANDS = 2
_KINDS = {"advise": "advice", "compare": "saliency"}


def _by_method(api: Any, question: Question, request: dict[str, Any]) -> None:
    getattr(api, question.method)(**request)


def _by_command(question: Question, request: dict[str, Any]) -> None:
    options = [f"--{name}={v}" for name, v in request.items() if name not in ("network", "query")]
    command = question.method.replace("_", "-")
    run_command(command, request["network"], query_phrase(request["query"]), *options)


def _by_page(user: Api, question: Question, request: dict[str, Any]) -> None:
    """Until the finished page has been fetched, without a browser's drawing."""
    form = {name: v for name, v in request.items() if name not in ("query", "kind", "over")}
    form["skills"] = query_phrase(request["query"])
    if question.method == "search":
        page = Page.at(user, "/search", **form)
    else:
        kind = request.get("kind") or _KINDS.get(question.method, question.method)
        form["ask"] = "-".join(filter(None, [kind, request.get("over")]))
        page = Page.after(user, user.post("/explanations", data=form))
    if page.status != 200 or page.root.xpath("//*[@role='alert']"):
        raise RuntimeError(page.text)


def report(workspace: exes.Workspace, name: str, seed: int, cases: int) -> None:
    rng, rows = np.random.default_rng(seed), list[Row]()

    def median(ask: Callable[..., None], question: Question, count: int) -> float:
        seconds = []
        for request in [request_for(workspace, name, "gcn", question, rng) for _ in range(count)]:
            began = time.perf_counter()
            ask(question, request)
            seconds.append(time.perf_counter() - began)
        return round(1000 * float(np.median(seconds)))

    with serving(workspace) as (url, key, _), exes.Client(url, key) as client, Api(url) as api:
        ways = {
            "Python": (partial(_by_method, exes.Workspace(workspace.tenant.store.home)), cases),
            "HTTP": (partial(_by_method, client), cases),
            "Page": (partial(_by_page, signed_in(api, key)), cases),
            "Command": (_by_command, _COMMANDS),
        }
        for question in questions("gcn"):
            if "least level" not in question.label:
                times = {way: median(ask, question, count) for way, (ask, count) in ways.items()}
                rows.append({"Question": question.label} | times)
    print_table(f"Median ms, of {cases} cases, or {_COMMANDS} for a command", rows)
