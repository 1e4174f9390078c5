"""A trained network, without torch.

Every product has a sparse matrix on the left. scipy works through those a row at a time, so
unlike with BLAS a query's scores do not depend on its batch.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from exes_core.arrays import Array, Floats, Ints, canonical
from exes_core.bundle import Bundle
from exes_core.network import Network

SHARPNESS = 10.0
"""Turns the cosines with experts' vectors into logits."""
_DRAWS = 24


def encoded(skills: csr_array, model: Bundle) -> csr_array:
    """The input layer for (queries, skills) weights."""
    inputs = canonical(skills * model.arrays["rarity"])
    vectors = model.arrays.get("skill_vectors")
    if vectors is not None:
        inputs = canonical(inputs @ vectors)
    if vectors is not None or model.meta["softmax"]:
        lengths = np.sqrt(inputs.astype(np.float64).power(2).sum(axis=1))
        inputs.data /= np.repeat(lengths, np.diff(inputs.indptr))
    return inputs


@dataclass(frozen=True)
class Posterior:
    """Independent Gaussians over the weights. `arrays[name + ".sd"]` holds their spreads.

    Weights that share a spread have it stored once, on an axis of length 1.
    """

    model: Bundle

    @property
    def experts(self) -> Ints:
        """The people whom the output layer stands for, in order."""
        return self.model.arrays["experts"]

    def logits(self, skills: csr_array) -> Floats:
        """(queries, experts), at the posterior's mean."""
        arrays = self.model.arrays
        hidden = self._fired(encoded(skills, self.model) @ arrays["hidden"] + arrays["hidden_bias"])
        return self._read(hidden @ arrays["output"] + arrays["output_bias"])

    def chances(self, skills: csr_array) -> tuple[Floats, Floats]:
        """For one query, each expert's probability at the mean, and its spread over fixed draws."""
        rng = np.random.default_rng(0)
        inputs = encoded(skills, self.model)[np.zeros(_DRAWS, int)]
        hidden = self._fired(self._drawn("hidden", inputs, rng))
        draws = self._probabilities(self._read(self._drawn("output", hidden, rng)))
        return self._probabilities(self.logits(skills))[0], draws.std(axis=0, ddof=1)

    def _fired(self, summed: Floats) -> csr_array:
        return csr_array(np.maximum(summed, self.model.meta["leak"] * summed))

    def _drawn(self, layer: str, inputs: csr_array, rng: np.random.Generator) -> Floats:
        """A sum of Gaussian weights is Gaussian, so it is drawn in place of the weights."""
        arrays, used = self.model.arrays, np.unique(inputs.indices)
        dense = inputs[:, used].toarray()
        mean = dense @ arrays[layer][used] + arrays[f"{layer}_bias"]
        spreads = arrays[f"{layer}.sd"]
        spreads = np.broadcast_to(spreads, (len(arrays[layer]), spreads.shape[1]))[used]
        variance = dense**2 @ spreads**2 + arrays[f"{layer}_bias.sd"] ** 2
        drawn: Floats = mean + np.sqrt(variance) * rng.standard_normal(mean.shape, np.float32)
        return drawn

    def _read(self, outputs: Floats) -> Floats:
        vectors = self.model.arrays.get("expert_vectors")
        return outputs if vectors is None else SHARPNESS * (csr_array(outputs) @ vectors)

    def _probabilities(self, logits: Floats) -> Floats:
        logits = logits.astype(np.float64)
        if self.model.meta["softmax"] or "expert_vectors" in self.model.arrays:
            # The softmax fills one place; this is the chance of any place on an average team.
            return np.asarray(1 - (1 - softmax(logits, axis=1)) ** self.model.meta["team_size"])
        return np.asarray(expit(logits))


def carry(model: Bundle, old: Network, new: Network) -> Bundle | None:
    """Keeps the skills and experts that remain. New ones count for nothing until retraining."""
    arrays: dict[str, Array] = dict(model.arrays)
    skills = np.array([-1 if (s := old.find_skill(n)) is None else s for n in new.skill_names], int)
    ids, numbers = list(old.person_ids), {person: n for n, person in enumerate(new.person_ids)}
    people = [numbers.get(ids[expert]) for expert in arrays["experts"].tolist()]
    kept = np.array([person is not None for person in people])
    if not kept.any() or not (skills >= 0).any():
        return None
    by_skill = ["skill_vectors"] if "skill_vectors" in arrays else ["hidden", "hidden.sd"]
    for name in ("rarity", *by_skill):
        arrays[name] = arrays[name][skills]
        arrays[name][skills < 0] = 0
    outputs = ["output", "output.sd", "output_bias", "output_bias.sd"]
    for name in ["expert_vectors"] if "expert_vectors" in arrays else outputs:
        arrays[name] = np.ascontiguousarray(arrays[name][..., kept])
    arrays["experts"] = np.array([person for person in people if person is not None], np.int32)
    return Bundle(arrays, dict(model.meta))
