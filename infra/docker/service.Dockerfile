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
HEALTHCHECK --interval=5s --timeout=10s --start-period=120s --retries=6 \
  CMD ["node", "-e", "require('http').get(`http://127.0.0.1:${process.env.PLANMESH_HEALTH_PORT}/health`, (reply) => process.exit(reply.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/planmesh/dist/planmesh.js"]
CMD ["serve", "all"]
