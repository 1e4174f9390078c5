"""The examples' systems run directly, on records that are really changed."""

import numpy as np


def skills_of(workspace, network):
    return {each.id: each.skills for each in workspace.export(network).people}


def changed_by(network, skills, edits):
    """The skills of those whom the edits change."""
    changed = {edit.person: dict(skills[edit.person]) for edit in edits}
    for edit in edits:
        own = changed[edit.person]
        if edit.op == "remove_skill":
            del own[edit.skill]
        else:
            own[edit.skill] = network.weight_of(edit.level or network.usual_weight)
    return changed


def neural_top(example, skills, text, k=10):
    ids, texts = list(skills), [example.biography(each) for each in skills.values()]
    first = np.argsort(-example.embedded(texts) @ example.embedded([text])[0], kind="stable")[:30]
    scores = example.cross_encoder.predict([(text, texts[row]) for row in first])
    return [ids[first[place]] for place in np.argsort(-scores, kind="stable")[:k]]


def fill_table(example, database, skills):
    database.execute(
        'CREATE TABLE people (id text COLLATE "C" PRIMARY KEY, skills text, embedding vector(384))'
    )
    texts = list(map(example.skills_text, skills.values()))
    with database.cursor().copy("COPY people FROM STDIN") as copy:
        for row in zip(skills, texts, example.vectors(texts), strict=True):
            copy.write_row(row)


def postgres_top(example, database, changed, text, k=10):
    """By the customer's own search, with these people's skills updated."""
    with database.transaction(force_rollback=True):
        for person, skills in changed.items():
            words = example.skills_text(skills)
            update = "UPDATE people SET skills = %s, embedding = %s WHERE id = %s"
            database.execute(update, [words, example.vectors([words])[0], person])
        rows = database.execute(example.SEARCH, example.parameters(text) | {"k": k})
        return [person for (person,) in rows]
