"""The options of `gcn` training."""

from pydantic import Field

from exes_client.schemas.common import Request


class GcnSettings(Request):
    hidden: int = Field(256, ge=1, le=1024, description="Width of the first layer.")
    embedding: int = Field(64, ge=1, le=1024, description="Width of the second layer.")
    steps: int = Field(200, ge=1, le=100_000, description="Batches of up to 1,024 works.")
    learning_rate: float = Field(0.02, gt=0, le=1)
    prior: float = Field(20.0, ge=0, le=1e6, description="How hard weights are pulled to zero.")
    most_people: int = Field(
        30_000, ge=100, description="A larger network is trained on a part of this size."
    )
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$")
