"""Binary bodies, for the services' routes."""

from typing import Annotated

from fastapi import Body, Response

from exes_core.bundle import Bundle
from exes_platform.transport import wire

Message = Annotated[bytes, Body(media_type=wire.MEDIA_TYPE)]


def reply_with(bundle: Bundle) -> Response:
    return Response(wire.pack(bundle), media_type=wire.MEDIA_TYPE)
