"""Run shapiq's estimators on games that another process plays. It needs shapiq and xgboost 3.0."""

import json
import sys

import numpy as np
from shapiq.approximator import OddSHAP, RegressionMSR

channel, sys.stdout = sys.stdout, sys.stderr


def play(coalitions):
    print(json.dumps({"play": np.atleast_2d(coalitions).astype(int).tolist()}), file=channel)
    channel.flush()
    return np.array(json.loads(sys.stdin.readline()), float)


def estimate(name, players, budget, seed, game):
    if name == "OddSHAP":
        estimator = OddSHAP(players, random_state=seed)
    else:
        estimator = RegressionMSR(players, "SV", random_state=seed)
    found = estimator.approximate(budget, game)
    return [float(found[(player,)]) for player in range(players)]


# shapiq 1.8 misreads the trees of xgboost 3.5, and then gives values three times too large.
weights = np.arange(12.0)
additive = estimate("RegressionMSR", 12, 500, 0, lambda present: present @ weights)
if not np.allclose(additive, weights, atol=1):
    sys.exit("RegressionMSR is wrong on an additive game. Install xgboost 3.0.")
for line in iter(sys.stdin.readline, ""):
    print(json.dumps({"values": estimate(*json.loads(line), play)}), file=channel, flush=True)
