# What generated code is installed and tested in: Node with npm, and Python with pip and venv.
ARG NODE_IMAGE=node:22-bookworm-slim
FROM ${NODE_IMAGE}
RUN python3 -c "import ensurepip, pip" 2>/dev/null || { \
      apt-get update \
      && apt-get install -y --no-install-recommends ca-certificates python3 python3-pip python3-venv \
      && rm -rf /var/lib/apt/lists/*; }
USER 65534:65534
