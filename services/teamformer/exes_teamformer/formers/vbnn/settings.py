"""The options of `vbnn` training."""

from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Request

Vectors = Literal["occurrence", "doc2vec"]


class VbnnSettings(Request):
    recipe: Literal["softmax", "paper"] = "softmax"
    skills_in: Vectors | None = Field(
        None, description="By default occurrence; doc2vec, the paper's best, with its recipe."
    )
    experts_out: Vectors = "occurrence"
    hidden: int | None = Field(None, ge=1, le=2048, description="By default up to 768, or 100.")
    steps: int | None = Field(
        None, ge=1, le=1_000_000, description="By default 500 to 4,000, by the works; or 2,000."
    )
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$")
