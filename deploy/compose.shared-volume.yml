# Keep networks and models on one volume that every part mounts, in place of S3:
#   docker compose --file docker-compose.yml --file deploy/compose.shared-volume.yml up
x-shared: &shared
  environment: {EXES_STORAGE_URL: ""}
  volumes: ["home:/data"]

services:
  storage:
    profiles: [unused]
  gateway:
    <<: *shared
    depends_on:
      storage: {condition: service_healthy, required: false}
  ranker: *shared
  teamformer: *shared
  pruning: *shared
  explainer: *shared
  job-worker: *shared
  interactive-worker: *shared
  probe-worker: *shared
  gpu-probe-worker: *shared
