"""Run shapiq's estimators on games that another process plays. It needs Python 3.12 and shapiq."""

import json
import sys

import numpy as np
from shapiq.approximator import OddSHAP, RegressionMSR

channel, sys.stdout = sys.stdout, sys.stderr


def play(coalitions):
    print(json.dumps({"play": np.atleast_2d(coalitions).astype(int).tolist()}), file=channel)
    channel.flush()
    return np.array(json.loads(sys.stdin.readline()), float)


for line in iter(sys.stdin.readline, ""):
    name, players, budget, seed = json.loads(line)
    if name == "OddSHAP":
        estimator = OddSHAP(players, random_state=seed)
    else:
        estimator = RegressionMSR(players, "SV", random_state=seed)
    found = estimator.approximate(budget, play)
    values = [float(found[(player,)]) for player in range(players)]
    print(json.dumps({"values": values}), file=channel, flush=True)
