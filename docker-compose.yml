# Planmesh as a cluster. First: node infra/docker/write-env.mjs. The manual is docs/cluster.md.
name: planmesh

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "3" }

x-service: &service
  <<: *confined
  image: ${PLANMESH_IMAGE:-planmesh:local}
  tmpfs: [/tmp]
  # Longer than PLANMESH_DRAIN_SECONDS, so that unfinished tasks are handed back before the kill.
  stop_grace_period: ${PLANMESH_STOP_GRACE:-75s}
  depends_on:
    nats: { condition: service_healthy }

x-model-worker: &model-worker
  <<: *service
  extra_hosts: ["host.docker.internal:host-gateway"]

# A name with no value is passed on from the shell or from .env, if it is set there.
x-settings: &settings
  NATS_URL: nats://nats:4222
  PLANMESH_DRAIN_SECONDS: ${PLANMESH_DRAIN_SECONDS:-60}
  PLANMESH_LOG_LEVEL:
  PLANMESH_MAX_DELIVERIES:
  PLANMESH_RETRY_MS:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_HEADERS:

x-model-settings: &model-settings
  <<: *settings
  OPENAI_API_KEY:
  OPENAI_BASE_URL:
  PLANMESH_MODEL:
  PLANMESH_STRONGER_MODEL:
  PLANMESH_PRICE:
  PLANMESH_API:
  PLANMESH_REASONING_EFFORT:
  PLANMESH_REQUEST_FIELDS:
  PLANMESH_CACHE_MARKERS:
  PLANMESH_CONCURRENCY:
  PLANMESH_CONTEXT_TOKENS:
  PLANMESH_OUTPUT_TOKENS:
  PLANMESH_TOTAL_SECONDS:
  PLANMESH_IDLE_SECONDS:
  PLANMESH_REPLAY:

services:
  nats:
    <<: *confined
    build:
      context: infra/nats
      args:
        NATS_IMAGE: ${PLANMESH_NATS_IMAGE:-nats:2.11-alpine}
      network: ${PLANMESH_BUILD_NETWORK:-default}
    environment:
      PLANMESH_NATS_CLIENT_PASSWORD: '"${PLANMESH_NATS_CLIENT_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_ORCHESTRATOR_PASSWORD: '"${PLANMESH_NATS_ORCHESTRATOR_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_PLANNER_PASSWORD: '"${PLANMESH_NATS_PLANNER_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_GRAPH_BUILDER_PASSWORD: '"${PLANMESH_NATS_GRAPH_BUILDER_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_CODER_PASSWORD: '"${PLANMESH_NATS_CODER_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_DEBUGGER_PASSWORD: '"${PLANMESH_NATS_DEBUGGER_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_REVIEWER_PASSWORD: '"${PLANMESH_NATS_REVIEWER_PASSWORD:?run node infra/docker/write-env.mjs}"'
      PLANMESH_NATS_RUNNER_PASSWORD: '"${PLANMESH_NATS_RUNNER_PASSWORD:?run node infra/docker/write-env.mjs}"'
    ports: ["${PLANMESH_BIND:-127.0.0.1}:${PLANMESH_NATS_PORT:-4222}:4222"]
    volumes: ["nats:/var/lib/planmesh"]

  redis:
    <<: *confined
    build:
      context: infra/redis
      args:
        REDIS_IMAGE: ${PLANMESH_REDIS_IMAGE:-redis:7.4-alpine}
      network: ${PLANMESH_BUILD_NETWORK:-default}
    environment:
      REDISCLI_AUTH: ${PLANMESH_REDIS_PASSWORD:?run node infra/docker/write-env.mjs}
    networks: [store]
    volumes: ["redis:/var/lib/planmesh"]

  orchestrator:
    <<: *service
    build:
      context: .
      dockerfile: infra/docker/service.Dockerfile
      args:
        NODE_IMAGE: ${PLANMESH_NODE_IMAGE:-node:22-bookworm-slim}
      network: ${PLANMESH_BUILD_NETWORK:-default}
    command: [serve, orchestrator]
    environment:
      <<: *settings
      NATS_USER: orchestrator
      NATS_PASSWORD: ${PLANMESH_NATS_ORCHESTRATOR_PASSWORD}
      REDIS_URL: redis://redis:6379
      REDIS_PASSWORD: ${PLANMESH_REDIS_PASSWORD}
      PLANMESH_LEASE_MS:
      PLANMESH_MAX_RUNS:
      PLANMESH_MAX_TOKENS:
      PLANMESH_MAX_COST:
      PLANMESH_MAX_WAITING:
      PLANMESH_MAX_UPLOAD_BYTES:
      PLANMESH_RETENTION_HOURS:
    networks: [default, store]
    depends_on:
      nats: { condition: service_healthy }
      redis: { condition: service_healthy }

  planner:
    <<: *model-worker
    command: [serve, planner]
    environment:
      <<: *model-settings
      NATS_USER: planner
      NATS_PASSWORD: ${PLANMESH_NATS_PLANNER_PASSWORD}
      PLANMESH_PLANNER_MODEL:
      PLANMESH_PLANNER_BASE_URL:
      PLANMESH_PLANNER_API_KEY:

  graph-builder:
    <<: *model-worker
    command: [serve, graph-builder]
    environment:
      <<: *model-settings
      NATS_USER: graph-builder
      NATS_PASSWORD: ${PLANMESH_NATS_GRAPH_BUILDER_PASSWORD}
      PLANMESH_GRAPH_BUILDER_MODEL:
      PLANMESH_GRAPH_BUILDER_BASE_URL:
      PLANMESH_GRAPH_BUILDER_API_KEY:

  coder:
    <<: *model-worker
    command: [serve, coder]
    environment:
      <<: *model-settings
      NATS_USER: coder
      NATS_PASSWORD: ${PLANMESH_NATS_CODER_PASSWORD}
      PLANMESH_CODER_MODEL:
      PLANMESH_CODER_BASE_URL:
      PLANMESH_CODER_API_KEY:

  debugger:
    <<: *model-worker
    command: [serve, debugger]
    environment:
      <<: *model-settings
      NATS_USER: debugger
      NATS_PASSWORD: ${PLANMESH_NATS_DEBUGGER_PASSWORD}
      PLANMESH_DEBUGGER_MODEL:
      PLANMESH_DEBUGGER_BASE_URL:
      PLANMESH_DEBUGGER_API_KEY:

  reviewer:
    <<: *model-worker
    command: [serve, reviewer]
    environment:
      <<: *model-settings
      NATS_USER: reviewer
      NATS_PASSWORD: ${PLANMESH_NATS_REVIEWER_PASSWORD}
      PLANMESH_REVIEWER_MODEL:
      PLANMESH_REVIEWER_BASE_URL:
      PLANMESH_REVIEWER_API_KEY:

  # The socket makes a runner root on this machine: see docs/security.md.
  runner:
    <<: *service
    command: [serve, runner]
    environment:
      <<: *settings
      NATS_USER: runner
      NATS_PASSWORD: ${PLANMESH_NATS_RUNNER_PASSWORD}
      PLANMESH_SANDBOX: docker
      PLANMESH_SANDBOX_IMAGE: ${PLANMESH_SANDBOX_IMAGE:-planmesh-sandbox:local}
      PLANMESH_SANDBOX_INSTALL_NETWORK:
      PLANMESH_RUNNER_SLOTS:
      PIP_INDEX_URL:
      NPM_CONFIG_REGISTRY:
    group_add: ["${PLANMESH_DOCKER_GID:-0}"]
    volumes: ["${PLANMESH_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock"]
    depends_on:
      nats: { condition: service_healthy }
      sandbox: { condition: service_completed_successfully }

  # Puts the sandbox's image on the engine, and exits.
  sandbox:
    <<: *confined
    build:
      context: infra/docker
      dockerfile: sandbox.Dockerfile
      args:
        NODE_IMAGE: ${PLANMESH_NODE_IMAGE:-node:22-bookworm-slim}
      network: ${PLANMESH_BUILD_NETWORK:-default}
    image: ${PLANMESH_SANDBOX_IMAGE:-planmesh-sandbox:local}
    entrypoint: ["true"]
    restart: "no"
    network_mode: none

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *settings
      NATS_USER: client
      NATS_PASSWORD: ${PLANMESH_NATS_CLIENT_PASSWORD}
      PLANMESH_GATEWAY_HOST: 0.0.0.0
      PLANMESH_GATEWAY_PORT: "4780"
      PLANMESH_GATEWAY_TOKEN: ${PLANMESH_GATEWAY_TOKEN:?run node infra/docker/write-env.mjs}
      PLANMESH_GATEWAY_ALLOWED_HOSTS:
    ports: ["${PLANMESH_BIND:-127.0.0.1}:${PLANMESH_GATEWAY_PORT:-4780}:4780"]

networks:
  store: { internal: true }

volumes:
  nats:
  redis:
