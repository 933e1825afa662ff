ARG NATS_IMAGE=nats:2.11-alpine
FROM ${NATS_IMAGE}
RUN mkdir -p /var/lib/planmesh && chown 10001:10001 /var/lib/planmesh
COPY --chown=10001:10001 nats.conf nats-tls.conf health.sh /etc/planmesh/
USER 10001:10001
HEALTHCHECK --interval=5s --timeout=30s --start-period=300s CMD ["sh", "/etc/planmesh/health.sh"]
ENTRYPOINT ["nats-server", "--store_dir", "/var/lib/planmesh", "--http_port", "8222"]
CMD ["--config", "/etc/planmesh/nats.conf"]
