ARG REDIS_IMAGE=redis:7.4-alpine
FROM ${REDIS_IMAGE}
RUN mkdir -p /var/lib/planmesh && chown 10001:10001 /var/lib/planmesh
COPY --chown=10001:10001 redis.conf start.sh /etc/planmesh/
WORKDIR /var/lib/planmesh
USER 10001:10001
HEALTHCHECK --interval=5s --timeout=30s --start-period=300s CMD redis-cli ping | grep -q PONG
ENTRYPOINT ["sh", "/etc/planmesh/start.sh"]
