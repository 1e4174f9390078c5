"""Figures from tables 4.2 to 4.7 of the thesis: other data, another model and an RTX 4090.

Each is for DBLP, shown beside ACL, and then for the thesis's own GitHub network.
"""

# By teams, over and selected: seconds, size, answers of 500, Precision and Precision*.
COUNTERFACTUALS = {
    (False, "skills", True): ((57.53, 2.23, 383, 0.87, 0.98), (5.74, 1.68, 465, 0.98, 0.99)),
    (False, "query", True): ((0.36, 1.17, 470, 0.85, 0.97), (0.35, 1.21, 435, 0.81, 0.96)),
    (False, "collaborations", True): ((17.18, 2.09, 301, 0.93, 1), (12.25, 2.31, 242, 0.83, 0.98)),
    (False, "skills", False): ((79.92, 1.97, 387, 0.43, 0.85), (5.16, 2.21, 375, 0.32, 0.73)),
    (False, "query", False): ((0.71, 1.35, 456, 0.59, 0.91), (0.51, 1.06, 440, 0.64, 0.94)),
    (False, "collaborations", False): (
        (6.17, 1.33, 441, 0.73, 0.95),
        (1.51, 1.54, 400, 0.59, 0.89),
    ),
    (True, "skills", True): ((132.18, 1.77, 306, 0.82, 0.92), (10.12, 1.54, 405, 0.92, 0.95)),
    (True, "query", True): ((0.82, 1.20, 260, 0.86, 0.98), (0.80, 1.30, 199, 0.82, 0.97)),
    (True, "collaborations", True): ((35.91, 1.95, 296, 0.92, 1), (22.74, 2.08, 223, 0.82, 0.97)),
    (True, "skills", False): ((181.46, 2.19, 350, 0.41, 0.82), (13.78, 2.88, 348, 0.30, 0.70)),
    (True, "query", False): ((0.84, 2.14, 425, 0.50, 0.90), (0.59, 2.03, 410, 0.60, 1)),
    (True, "collaborations", False): (
        (13.32, 1.51, 410, 0.69, 0.91),
        (4.26, 1.79, 360, 0.57, 0.83),
    ),
}

# By teams: Precision and Precision* of skill addition against the N baseline.
AGAINST_N = {False: ((0.87, 0.97), (0.91, 0.96)), True: ((0.81, 0.96), (0.90, 0.97))}

# By teams and over: seconds, size, Precision@1 and Precision@5.
SALIENCY = {
    (False, "skills"): ((3.17, 22.4, 0.85, 0.70), (1.11, 21.6, 0.81, 0.64)),
    (False, "query"): ((0.13, 2.76, None, None), (0.19, 3.52, None, None)),
    (False, "collaborations"): ((11.29, 13.17, 1.0, 0.98), (7.23, 4.24, 1.0, 0.99)),
    (True, "skills"): ((8.63, 30.65, 0.77, 0.57), (2.88, 23.98, 0.58, 0.51)),
    (True, "query"): ((0.24, 2.65, None, None), (0.31, 3.52, None, None)),
    (True, "collaborations"): ((62.41, 18.38, 1.0, 0.89), (41.02, 8.62, 1.0, 0.91)),
}

COLUMN = {"acl": 0, "github": 1}
