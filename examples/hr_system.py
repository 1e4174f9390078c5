"""An HR product explains its own staffing ranker, in process. All people here are generated.

Run: python examples/hr_system.py
"""

import random
import tempfile

import pandas as pd

import exes


def rank(network, query):
    """Each person's levels in the skills asked for, plus a fifth of their best colleague's."""
    own = dict.fromkeys(network.people, 0.0)
    for skill in query:
        for person, level in network.holders_of(skill).items():
            own[person] += level * query.weights[skill]
    return {
        person: own[person] + max(map(own.get, network.collaborators_of(person)), default=0) / 5
        for person in network.people
    }


def generated_tables():
    rng = random.Random(3)
    staff = [f"{number:03}" for number in range(1, 41)]
    skills = ["SQL", "Python", "C#", "Payroll", "Excel", "Spark", "Recruiting", "Tableau"]
    levels = ["Beginner", "Intermediate", "Advanced", "Expert"]
    held = [(p, skill, rng.choice(levels)) for p in staff for skill in rng.sample(skills, 3)]
    return [
        pd.DataFrame({"id": staff, "name": [f"Generated employee {p}" for p in staff]}),
        pd.DataFrame(held, columns=["employee_id", "skill", "proficiency"]),
        pd.DataFrame([rng.sample(staff, 2) for _ in range(50)], columns=["source", "target"]),
    ]


def main(home):
    workspace = exes.Workspace(home)
    workspace.import_network("staff", *generated_tables())
    workspace.connect("staff", "staffing", function=rank)
    print("The ranker passes its checks:", workspace.check("staff", "staffing").passed)

    query = ["SQL", "Spark"]
    ranking = workspace.search("staff", query, k=6, system="staffing")
    print(ranking.to_pandas().to_string(index=False))

    picked, missed = ranking.results[0], ranking.results[5]
    why = workspace.explain(
        "staff", query, picked.person, "saliency", "skills", k=5, system="staffing"
    )
    print(f"\nWhy {picked.name} is in the top 5:")
    print(why.to_pandas().head(3).to_string(index=False))

    how = workspace.explain(
        "staff", query, missed.person, "counterfactual", "skills", k=5, system="staffing"
    )
    print(f"\nWhat would put {missed.name} there:")
    for counterfactual in how.counterfactuals:
        print(" ", *(f"{e.op} {e.skill} for {e.person}" for e in counterfactual.edits))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
