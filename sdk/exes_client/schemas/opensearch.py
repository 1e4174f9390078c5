"""Where an OpenSearch index is, and which of its fields hold what."""

from typing import Annotated, Self

from pydantic import AnyHttpUrl, StringConstraints, field_validator, model_validator

from exes_client.schemas.common import Name, Request, optional

SCRATCH_PREFIX = "exes-scratch-"
MAX_TEMPLATE = 100_000

Separator = Annotated[str, StringConstraints(min_length=1, max_length=10)]


class IndexFields(Request):
    opensearch: AnyHttpUrl | None = optional("The URL of an OpenSearch cluster.")
    index: Name | None = optional("Its index, or an alias of one, with a document for each person.")
    skills_field: Name | None = optional("The field that holds skills.")
    level_field: Name | None = optional("Where skills are objects: the field with their level.")
    skills_separator: Separator | None = optional("Where skills are one string: the separator.")
    id_field: Name | None = optional("The field with the person's id. By default `_id`.")
    name_field: Name | None = optional("The field with their name.")
    text_field: Name | None = optional("The field with their works' titles or text, or a bio.")
    collaborators_field: Name | None = optional("The field with their collaborators' ids.")
    attribute_fields: dict[Name, Name] | None = optional(
        "The field of each attribute, if it has another name.", max_length=200
    )

    @field_validator("opensearch")
    @classmethod
    def _names_a_cluster(cls, url: AnyHttpUrl | None) -> AnyHttpUrl | None:
        if url and (url.query is not None or url.fragment is not None):
            raise ValueError("give the cluster's address, with nothing after ? or #")
        return url

    @field_validator("index")
    @classmethod
    def _names_one_index(cls, index: str | None) -> str | None:
        if index and (set(index) & set('\\/*?"<>|,#: ') or index[0] in "_-+" or index in "..."):
            raise ValueError("give the name of one index or alias, and not a pattern or a path")
        if index and index.startswith(SCRATCH_PREFIX):
            raise ValueError(f"names that start with {SCRATCH_PREFIX} are ExES's, and get deleted")
        return index

    @model_validator(mode="after")
    def _given_together(self) -> Self:
        if self.opensearch:
            self.insist_on("index", "skills_field")
        else:
            self.refuse_any(*IndexFields.model_fields)
        return self

    def insist_on(self, *names: str) -> None:
        if missing := [f"`{name}`" for name in names if getattr(self, name) is None]:
            raise ValueError(f"`opensearch` needs {' and '.join(missing)} too")

    def refuse_any(self, *names: str) -> None:
        if given := [name for name in names if getattr(self, name) is not None]:
            raise ValueError(f"`{given[0]}` is only for `opensearch`")

    def field_of(self, attribute: str) -> str:
        return (self.attribute_fields or {}).get(attribute, attribute)
