"""The options that describe an OpenSearch index, which `connect` and `import` share."""

from pathlib import Path

import click

from exes.cli.options import PAIR, together

index_options = together(
    click.option("--opensearch", metavar="URL", help="An OpenSearch cluster."),
    click.option("--index", metavar="NAME", help="Its index, with a document for each person."),
    click.option(
        "--skills-field", metavar="FIELD", help="A list, a string, a map, or skills.name."
    ),
    click.option("--level-field", metavar="FIELD", help="Beside skills.name, as in skills.level."),
    click.option("--skills-separator", help="The separator of skills in a string."),
    click.option("--id-field", metavar="FIELD", help="[default: _id]"),
    click.option("--name-field", metavar="FIELD", help="Holds the person's name."),
    click.option("--text-field", metavar="FIELD", help="Holds works' titles or text, or a bio."),
    click.option("--collaborators-field", metavar="FIELD", help="Holds collaborators' ids."),
    click.option(
        "--attribute-field",
        "attribute_fields",
        type=PAIR,
        multiple=True,
        callback=lambda ctx, param, pairs: dict(pairs) or None,
        metavar="ATTRIBUTE=FIELD",
        help="For an attribute whose field has another name. Repeatable.",
    ),
)
template_options = together(
    click.option("--template", type=Path, metavar="FILE", help="The search's body, in mustache."),
    click.option(
        "--skills-repeated/--skills-once",
        default=None,
        help="Whether a skill is written once for each level.  [default: as the documents are]",
    ),
)
