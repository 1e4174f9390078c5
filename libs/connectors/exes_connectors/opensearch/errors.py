"""Failures, each worded to follow "The system 'x' ..." or "OpenSearch ..."."""


class Failure(Exception):
    def __init__(self, what: str, detail: str = "") -> None:
        super().__init__(what)
        self.detail = detail
        """The cluster's error text. It may quote documents, so only admins see it."""

    def in_full(self, subject: str) -> str:
        said = f"{self}: {self.detail[:500].rstrip('.')}" if self.detail else str(self)
        return f"{subject} {said}{'' if said.endswith('?') else '.'}"


class Missing(Failure):
    """No such index."""


class Unreproducible(Failure):
    def __init__(self, cause: str) -> None:
        super().__init__(f"has a query whose scores cannot be reproduced: {cause}")
