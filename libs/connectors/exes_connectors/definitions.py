"""The available connectors, which the platform finds through an entry point."""

from exes_core.definitions import lazy
from exes_platform.systems import Connector

ALL = [
    Connector("url", lazy("exes_connectors.endpoint.system:EndpointSystem"), remote=True),
    Connector("function", lazy("exes_connectors.function.system:FunctionSystem")),
    Connector("module", lazy("exes_connectors.pyg.system:ModuleSystem")),
    Connector("scorer", lazy("exes_connectors.scorer.function:FunctionScorer")),
    Connector("scorer_url", lazy("exes_connectors.scorer.endpoint:EndpointScorer"), remote=True),
    Connector(
        "opensearch", lazy("exes_connectors.opensearch.system:OpenSearchSystem"), remote=True
    ),
]
