# What code is installed and tested in: Node with npm, Python with pip and venv, and what native add-ons are built with.
ARG NODE_IMAGE=node:22-bookworm-slim
FROM ${NODE_IMAGE}
RUN { python3 -c "import ensurepip, pip" && g++ --version && make --version && git --version; } >/dev/null 2>&1 || { \
      apt-get update \
      && apt-get install -y --no-install-recommends ca-certificates g++ git make python3 python3-dev python3-pip python3-venv \
      && rm -rf /var/lib/apt/lists/*; }
# For projects with `services` or a `page`. Build with an empty SERVICE_PACKAGES for a smaller image.
ARG SERVICE_PACKAGES="postgresql redis-server chromium fonts-dejavu-core"
RUN [ -z "$SERVICE_PACKAGES" ] || { \
      apt-get update \
      && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $SERVICE_PACKAGES \
      && rm -rf /var/lib/apt/lists/*; }
USER 65534:65534
