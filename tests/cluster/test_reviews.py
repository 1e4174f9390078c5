import psycopg

import exes
from benchmarks.cluster.setting import beside
from benchmarks.reviews.workers import NETWORK, review_under_fire, stock_organisation
from tests.support.servers import eventually


def test_a_review_spreads_over_workers_and_outlives_them(cluster):
    log = stock_organisation(cluster, searches=48).log
    with beside(cluster):
        expected = exes.Workspace(cluster.home).review(NETWORK, log, by="gender", system="waiting")
    url = cluster.services["ranker"].environment["EXES_DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("""
            CREATE TABLE parts_done (turn int, others bigint);
            CREATE FUNCTION note_part() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              INSERT INTO parts_done SELECT NEW.turn, count(*) FROM jobs
                WHERE parent = NEW.parent AND state = 'running' AND due > NEW.finished;
              RETURN NULL; END $$;
            CREATE TRIGGER note_part AFTER UPDATE ON jobs FOR EACH ROW
              WHEN (NEW.kind = 'part' AND NEW.state = 'succeeded') EXECUTE FUNCTION note_part();
        """)
        before = cluster.replicas["job-worker"]
        cluster.scale("job-worker", 2)
        try:
            found, attempts = review_under_fire(cluster, log, {0.45: "job-worker"})
        finally:
            cluster.scale("job-worker", before)
        assert (found, attempts) == (expected, 2)
        turns, others = zip(*database.execute("SELECT * FROM parts_done"), strict=True)
        assert sorted(turns) == list(range(len(turns))), "a part was done twice"
        assert len(turns) > 20 and sum(map(bool, others)) > 10
        parts = "SELECT 1 FROM jobs WHERE kind = 'part'"
        eventually(lambda: not database.execute(parts).fetchall())
