# Adds TLS to NATS: docker compose -f docker-compose.yml -f infra/docker/compose.tls.yml up
# PLANMESH_TLS_FOLDER holds ca.pem, cert.pem and key.pem. Only NATS gets the key.
x-trusting: &trusting
  environment:
    NATS_TLS_CA: /etc/planmesh/ca.pem
  volumes: ["${PLANMESH_TLS_FOLDER:?name the folder with ca.pem, cert.pem and key.pem}/ca.pem:/etc/planmesh/ca.pem:ro"]

services:
  nats:
    command: [--config, /etc/planmesh/nats-tls.conf]
    environment:
      PLANMESH_NATS_TLS_CERT: /etc/planmesh/cert.pem
      PLANMESH_NATS_TLS_KEY: /etc/planmesh/key.pem
    volumes:
      - ${PLANMESH_TLS_FOLDER}/cert.pem:/etc/planmesh/cert.pem:ro
      - ${PLANMESH_TLS_FOLDER}/key.pem:/etc/planmesh/key.pem:ro
  orchestrator: *trusting
  planner: *trusting
  graph-builder: *trusting
  coder: *trusting
  debugger: *trusting
  reviewer: *trusting
  runner: *trusting
  gateway: *trusting
