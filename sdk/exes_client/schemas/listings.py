"""Lists as the HTTP API wraps them, so that each can gain fields."""

from exes_client.schemas.catalogue import NetworkInfo, SystemInfo, VersionInfo
from exes_client.schemas.common import Answer


class NetworkList(Answer):
    networks: list[NetworkInfo]


class VersionList(Answer):
    versions: list[VersionInfo]


class SystemList(Answer):
    systems: list[SystemInfo]
