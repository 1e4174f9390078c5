"""The sentences that say why, each from a probe or from the record."""
