# Every role and the gateway. The context is the repository's root.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY . .
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build && rm -rf node_modules

FROM ${NODE_IMAGE}
WORKDIR /opt/planmesh
COPY --from=build --chown=10001 /source/package.json ./
COPY --from=build --chown=10001 /source/dist dist
COPY --from=build --chown=10001 /source/examples/demos examples/demos
ENV HOME=/tmp PLANMESH_HEALTH_HOST=0.0.0.0 PLANMESH_HEALTH_PORT=9464
USER 10001:10001
# In bash, since starting Node for each check of each replica takes a good part of a core.
HEALTHCHECK --interval=10s --timeout=30s --start-period=300s \
  CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/$PLANMESH_HEALTH_PORT && printf 'GET /health HTTP/1.0\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [[ $status == 200 ]]"]
ENTRYPOINT ["node", "/opt/planmesh/dist/planmesh.js"]
CMD ["serve", "all"]
