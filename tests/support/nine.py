"""The thesis's nine explanations, as (kind, over, whether the person is picked)."""

NINE = [
    *(("saliency", over, True) for over in ("skills", "query", "collaborations")),
    *(
        ("counterfactual", over, picked)
        for over in ("skills", "query", "collaborations")
        for picked in (True, False)
    ),
]
