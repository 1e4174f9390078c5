"""Print a review."""

from exes.cli.printing import say, show_description, show_table
from exes_client.schemas.reviews import Review
from exes_core.wording.tables import Table
from exes_reviewer.describing import describe_review
from exes_reviewer.examples import command_for, sentence_of
from exes_reviewer.wording import all_findings


def show_review(result: Review) -> None:

    def show(table: Table) -> None:
        if table.columns[1:]:
            show_table(table)
        elif table.rows:
            say(f"\n{table.title}", "bold")
            say("\n".join(f"- {row[0]}" for row in table.rows))

    show_description(describe_review(result), result.notes, show)
    for finding in all_findings(result):
        say(f"\nExamples: {finding.title}", "bold")
        for example in finding.examples:
            say(f"- {sentence_of(example)}")
            say(f"  {command_for(example)}", "dim")
