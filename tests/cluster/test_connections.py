"""Settings reach the processes that read them, and URLs are read as they were meant."""

import subprocess
from contextlib import closing, suppress
from threading import Event, Thread
from urllib.parse import quote

import psycopg
from kombu.exceptions import OperationalError

from deploy.local.state import made_up_secrets
from deploy.local.topology import free_ports, read_topology
from exes_platform.database.engine import Database
from exes_platform.database.listening import listen
from exes_platform.settings import Settings
from exes_platform.transport.broker import Broker
from tests.support.servers import eventually

SERVERS = {"gateway", "ranker", "teamformer", "pruning", "explainer"}
JOBS, PROBES = {"job-worker", "interactive-worker"}, {"probe-worker", "gpu-probe-worker"}
READERS = {
    "home log_level warm service_token system_hosts database_url": SERVERS | JOBS | PROBES,
    "systems threads storage_url cache_bytes": SERVERS | JOBS | PROBES,
    "max_upload_bytes": SERVERS,
    "api_key queue_limit max_crashes retention_days audit_days max_body_bytes": {"gateway"},
    "subject_questions deadline_seconds card_origins": {"gateway"},
    "webhook_hosts webhook_secret ranker_url teamformer_url explainer_url": {"gateway"},
    "redis_url": {"gateway", "ranker", "teamformer"} | JOBS | PROBES,
    "lease_seconds pruning_url fan_out_seconds": JOBS,
    "probe_queue": {"ranker", "teamformer"} | JOBS,
    "processes alive_file": JOBS | PROBES,
    "device": {"gpu-probe-worker"},
    "job_threads": set(),  # The embedded server's.
}


def test_compose_passes_each_setting_to_the_parts_that_read_it():
    readers = {name: parts for names, parts in READERS.items() for name in names.split()}
    assert readers.keys() >= Settings.model_fields.keys()
    services = read_topology(made_up_secrets() | {f"EXES_{name.upper()}": "1" for name in readers})
    for name, parts in readers.items():
        assert not [p for p in parts if f"EXES_{name.upper()}" not in services[p].environment], name


def test_changes_are_heard_with_a_space_in_the_password_and_with_options(cluster):
    url = cluster.services["gateway"].environment["EXES_DATABASE_URL"]
    place = url.partition("@")[2]
    odd = f"postgresql://odd:{quote('a b+c')}@{place}?options={quote('-c statement_timeout=9000')}"
    heard, stop = [], Event()
    with (
        psycopg.connect(url, autocommit=True) as admin,
        closing(Database.on_server(odd)) as database,
    ):
        admin.execute("CREATE ROLE odd LOGIN PASSWORD 'a b+c'")
        Thread(target=listen, args=[database, heard.append, stop], daemon=True).start()
        try:
            eventually(lambda: admin.execute("NOTIFY exes_jobs, 'x'") and "x" in heard, seconds=10)
        finally:
            stop.set()


def test_celery_checks_the_certificate_of_redis(shared_cluster, tmp_path):
    key, certificate, (port,) = tmp_path / "key", tmp_path / "certificate", free_ports(1)
    made = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout {key} -out {certificate}"
    subprocess.run([*made.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    tls = f"--tls-port {port} --tls-cert-file {certificate} --tls-key-file {key}"
    command = f"redis-server --bind 127.0.0.1 --port 0 {tls} --tls-auth-clients no"

    def connects(host, query=""):
        with Broker(f"rediss://{host}:{port}/0{query}").celery.connection() as connection:
            with suppress(OperationalError):
                return bool(connection.ensure_connection(max_retries=0))
            return False

    with subprocess.Popen(command.split(), cwd=tmp_path) as redis:
        try:
            eventually(lambda: connects("127.0.0.1", f"?ssl_ca_certs={certificate}"), seconds=10)
            assert not connects("127.0.0.1")
            assert not connects("localhost", f"?ssl_ca_certs={certificate}")
        finally:
            redis.kill()
