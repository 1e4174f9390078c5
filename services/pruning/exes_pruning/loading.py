"""The two pruning models, as the wiring trains and stores them."""

from exes_core.definitions import Trainer
from exes_pruning import embedding, links

TRAINERS = {
    "embedding": Trainer(embedding.Settings, embedding.lacks, embedding.train, embedding.carry),
    "links": Trainer(links.Settings, links.lacks, links.train, links.carry),
}
