from contextlib import closing

from redis import Redis

from benchmarks.cluster.setting import beside
from exes_platform.database.engine import Database
from exes_platform.database.tables import metadata
from exes_platform.storage.installation import storage_at
from tests.support.erasing import (
    ID,
    TRACE,
    about,
    deleted_but_mapped,
    erase,
    files_with_traces,
    has_traces,
    leave_traces,
    upload,
)
from tests.support.servers import eventually, problem


def tables_with_traces(cluster):
    url = cluster.services["gateway"].environment["EXES_DATABASE_URL"]
    with closing(Database.on_server(url)) as database, database.transaction() as connection:
        return {
            table
            for table in [*metadata.tables, "pg_stats"]
            for row in connection.exec_driver_sql(f"SELECT t::text FROM {table} t").scalars()
            if TRACE.search(row.encode())
        }


def objects_with_traces(cluster):
    with beside(cluster):
        objects = storage_at(cluster.home).objects
        return [key for key in objects.listed("") if has_traces(objects.read(key))]


def in_redis(cluster):
    with Redis.from_url(cluster.services["gateway"].environment["EXES_REDIS_URL"]) as redis:
        readers = {b"list": lambda key: redis.lrange(key, 0, -1), b"set": redis.smembers}
        held = [(k, readers.get(redis.type(k), redis.dump)(k)) for k in redis.scan_iter()]
    assert held
    return repr(held).encode()


def test_erasure_reaches_postgresql_redis_and_every_process(cluster, api):
    api.result(upload(api, "staff"))
    (*jobs, _), subject = leave_traces(api, "staff")
    asked = about(ID, system="slow", kind="counterfactual", over="skills", method="exhaustive")
    jobs.append(api.running(api.submit("/v1/explanations", asked)))
    assert objects_with_traces(cluster)
    assert files_with_traces(cluster.folder / "homes")
    assert tables_with_traces(cluster) >= {"jobs", "keys", "audit", "pseudonyms"}

    erase(api)

    assert tables_with_traces(cluster) == set()
    assert objects_with_traces(cluster) == []
    eventually(
        lambda: not files_with_traces(cluster.home) + files_with_traces(cluster.folder / "homes")
    )
    logged = b"".join(path.read_bytes() for path in cluster.logs.glob("*.log"))
    assert not TRACE.search(logged.replace(f"about-{ID}".encode(), b"the client's request id"))
    assert not TRACE.search(in_redis(cluster))
    for job in jobs:
        problem(api.post(f"/v1/jobs/{job['id']}/replay"), 410)
    with closing(subject):
        eventually(lambda: subject.get("/v1/jobs").status_code == 401)
    ours = [name for name, service in cluster.services.items() if service.command[0] == "exes"]
    for process in (each for name in ours for each in cluster.processes_of(name)):
        eventually(lambda process=process: not deleted_but_mapped(process, "/cache/"))
    assert api.explain(about("p3"))["person"] == "p3"
    assert api.get("/v1/audit", params={"action": "erasure"}).json()["entries"][0]["person"] is None
