# The cluster. docs/deployment.md says how to start it, and `make cluster` runs this same file as
# local processes. A setting with no value is passed on from your environment or .env, if set.
name: exes

x-settings: &settings
  EXES_HOME: /data
  EXES_SERVICE_TOKEN: ${EXES_SERVICE_TOKEN:?Set it to the output of openssl rand -hex 24}
  EXES_DATABASE_URL: postgresql://exes:${POSTGRES_PASSWORD:?Set it to the output of openssl rand -hex 24}@postgres:5432/exes
  EXES_STORAGE_URL: ${EXES_STORAGE_URL:-s3://exes}
  AWS_ENDPOINT: ${S3_ENDPOINT:-http://storage:8333}
  AWS_REGION: ${S3_REGION:-us-east-1}
  AWS_ACCESS_KEY_ID: ${S3_KEY_ID:-exes}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?Set it to the output of openssl rand -hex 24}
  EXES_CACHE_BYTES:
  EXES_SYSTEMS:
  EXES_SYSTEM_HOSTS:
  EXES_LOG_LEVEL:
  EXES_THREADS:
  EXES_WARM:
  EXES_MAX_UPLOAD_BYTES:

x-listening: &listening
  EXES_HOST: 0.0.0.0
  EXES_PORT: "8000"

x-queue: &queue
  EXES_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it to the output of openssl rand -hex 24}@redis:6379/0

x-jobs: &jobs
  EXES_LEASE_SECONDS:

x-working: &working
  EXES_ALIVE_FILE: /tmp/alive
  EXES_PROCESSES:

x-exes: &exes
  build: &build
    context: .
    dockerfile: deploy/Dockerfile
    args:
      TORCH_INDEX:
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["/data", "/tmp"]

x-service: &service
  <<: *exes
  environment:
    <<: [*settings, *queue, *listening]
    EXES_PROBE_QUEUE:
  expose: ["8000"]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    start_period: 30s

x-worker: &worker
  <<: *exes
  environment:
    <<: [*settings, *queue, *working]
  depends_on:
    gateway: {condition: service_healthy}
  stop_grace_period: 2m
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]
    interval: 10s
    start_period: 30s

x-job-worker: &job-worker
  <<: *worker
  environment:
    <<: [*settings, *queue, *jobs, *working]
    EXES_PRUNING_URL: http://pruning:8000
    EXES_PROBE_QUEUE:
    EXES_FAN_OUT_SECONDS:

services:
  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: exes
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    expose: ["5432"]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, exes]
      interval: 5s

  redis:
    image: redis:7.2
    # It holds only wake-ups and probes in flight, so it writes nothing to disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    expose: ["6379"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  storage:
    image: chrislusf/seaweedfs:4.18
    entrypoint: []
    # Only its S3 port asks for credentials, so its other parts stay on loopback.
    command: [weed, server, -s3, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0,
              -s3.port.iceberg=0, -master.peers=none, -master.telemetry=false,
              -master.volumeSizeLimitMB=1024, -volume.max=0]
    restart: unless-stopped
    environment:
      AWS_ACCESS_KEY_ID: ${S3_KEY_ID:-exes}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    expose: ["8333"]
    volumes: ["objects:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s

  gateway:
    <<: *service
    # At start it moves any networks that it finds here into the storage.
    volumes: ["home:/data", "/tmp"]
    command: [exes, serve, gateway]
    ports: ["${EXES_PUBLISH:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      storage: {condition: service_healthy}
    environment:
      <<: [*settings, *listening, *queue, *jobs]
      EXES_API_KEY: ${EXES_API_KEY:?Set it to the output of openssl rand -hex 24}
      EXES_RANKER_URL: http://ranker:8000
      EXES_TEAMFORMER_URL: http://teamformer:8000
      EXES_EXPLAINER_URL: http://explainer:8000
      EXES_QUEUE_LIMIT:
      EXES_SUBJECT_QUESTIONS:
      EXES_DEADLINE_SECONDS:
      EXES_MAX_CRASHES:
      EXES_RETENTION_DAYS:
      EXES_AUDIT_DAYS:
      EXES_MAX_BODY_BYTES:
      EXES_WEBHOOK_HOSTS:
      EXES_WEBHOOK_SECRET:
      EXES_CARD_ORIGINS:

  ranker:
    <<: *service
    command: [exes, serve, ranker]

  teamformer:
    <<: *service
    command: [exes, serve, teamformer]

  pruning:
    <<: *service
    command: [exes, serve, pruning]

  explainer:
    <<: *service
    command: [exes, serve, explainer]

  job-worker:
    <<: *job-worker
    command: [exes, worker, jobs]

  interactive-worker:
    <<: *job-worker
    command: [exes, worker, interactive]

  probe-worker:
    <<: *worker
    command: [exes, worker, probes]
    deploy:
      replicas: 2

  gpu-probe-worker:
    <<: *worker
    command: [exes, worker, gpu-probes]
    profiles: [gpu]
    build:
      <<: *build
      args:
        TORCH_INDEX: ""
    environment:
      <<: [*settings, *queue, *working]
      EXES_DEVICE:
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

volumes:
  home:
  database:
  objects:
