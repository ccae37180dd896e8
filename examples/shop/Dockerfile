FROM registry.example/base:1
COPY api /api
RUN mkdir /data && chown 65532 /data
VOLUME /data
EXPOSE 80
USER 65532
ENTRYPOINT ["/api"]
