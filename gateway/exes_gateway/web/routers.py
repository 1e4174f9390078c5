"""What the gateway needs in order to serve the pages."""

from exes_gateway.web import explaining, own_page, searching, signing_in, what_if

PAGE_ROUTERS = (
    signing_in.router,
    searching.router,
    what_if.router,
    explaining.router,
    own_page.router,
)
