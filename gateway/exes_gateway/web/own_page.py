"""The home page of someone who may ask only about themselves."""

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from exes_gateway.callers import Asker
from exes_gateway.networks.endpoints import list_systems
from exes_gateway.web.pages import page, page_router

router = page_router()


@router.get("/me")
def own_page(request: Request, caller: Asker) -> Response:
    if (subject := caller.principal.subject) is None:
        return RedirectResponse("/search", 303)
    systems = [each for each in list_systems(subject.network, caller).systems if each.ready]
    systems.sort(key=lambda each: (each.kind, not each.default))
    labels = {"ranker": "An expert search", "team_former": "A team"}
    choices = [(each.name, f"{labels[each.kind]} ({each.name})") for each in systems]
    return page(request, "me", {"subject": subject, "systems": choices})
