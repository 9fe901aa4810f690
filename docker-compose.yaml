# Start:        docker compose up --build --detach
# With Celery:  COMPOSE_PROFILES=celery docker compose up --build --detach
# Passwords:    docker compose run --rm cli log-in
name: eventdetect

x-project: &project
  image: eventdetect:local
  pull_policy: never
  init: true
  environment:
    DEPLOY_POSTGRES: postgres:5432
    DEPLOY_API: api-server:8080
    DEPLOY_LISTEN: 0.0.0.0 # Inside the container. The port is published on loopback only.
    DEPLOY_BROKER: valkey:6379
    DEPLOY_PROFILES: ${COMPOSE_PROFILES:-}
  volumes:
    - secrets:/var/lib/eventdetect/secrets
    - home:/var/lib/eventdetect/home
    - logs:/var/lib/eventdetect/logs

x-airflow: &airflow
  <<: *project
  restart: unless-stopped
  depends_on:
    prepare: { condition: service_completed_successfully }

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  secrets:
    <<: *project
    build: . # The one image that all of the project's services run.
    pull_policy: build
    command: [secrets]

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5433}:5432
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 5s
    depends_on:
      secrets: { condition: service_completed_successfully }

  prepare:
    <<: *project
    command: [prepare]
    depends_on:
      postgres: { condition: service_healthy }

  api-server:
    <<: *airflow
    command: [api-server]
    ports:
      - 127.0.0.1:${PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: [CMD, python, -m, deploy, health, api-server]

  scheduler:
    <<: *airflow
    command: [scheduler]
    healthcheck:
      <<: *health
      test: [CMD, python, -m, deploy, health, scheduler]
    depends_on:
      api-server: { condition: service_healthy }

  dag-processor:
    <<: *airflow
    command: [dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, python, -m, deploy, health, dag-processor]

  # No DAG here defers a task, but Airflow's home page shows a fault without it.
  triggerer:
    <<: *airflow
    command: [triggerer]
    healthcheck:
      <<: *health
      test: [CMD, python, -m, deploy, health, triggerer]

  valkey:
    image: valkey/valkey:9
    profiles: [celery]
    restart: unless-stopped
    command: [sh, -c, 'exec docker-entrypoint.sh valkey-server --save "" --requirepass "$$(cat /secrets/broker)"']
    volumes:
      - secrets:/secrets:ro
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'valkey-cli --no-auth-warning -a "$$(cat /secrets/broker)" ping | grep -q PONG']
      interval: 5s
    depends_on:
      secrets: { condition: service_completed_successfully }

  worker:
    <<: *airflow
    profiles: [celery]
    command: [worker]
    scale: ${WORKERS:-2}
    stop_grace_period: 2m
    healthcheck:
      <<: *health
      test: [CMD, python, -m, deploy, health, worker]
      interval: 2m
      timeout: 1m
    depends_on:
      api-server: { condition: service_healthy }
      valkey: { condition: service_healthy }

  # Not a server: docker compose run --rm cli eventdetect status
  cli:
    <<: *project
    profiles: [cli]

volumes:
  secrets:
  home:
  logs:
  postgres:
