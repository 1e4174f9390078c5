import sys

import pytest

import exes
from exes.demo import import_demo


def test_training_says_what_is_missing_and_stored_embeddings_still_work(
    demo_home, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "gensim", None)
    import_demo(workspace := exes.Workspace(tmp_path))
    for system, options in (("embedding", {}), ("vbnn", {"skills_in": "doc2vec"})):
        with pytest.raises(exes.ExesError, match=r"deploy/gensim\.sh"):
            workspace.train("demo", system, **options)
    answer = exes.Workspace(demo_home).why("demo", ["kafka"], "e009")
    assert not answer.versions.pruner.startswith("none")
