# From the root of a checkout: docker build -f deploy/docker/Dockerfile -t egress-canary .
FROM debian:12 AS build
COPY . /source
RUN /source/dev package

FROM debian:12-slim
COPY --from=build /source/build/package/*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/*.deb curl \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && usermod --uid 10053 canary && groupmod --gid 10053 canary \
    && chown canary:canary /var/lib/canary && chgrp canary /etc/canary
USER 10053:10053
VOLUME /var/lib/canary
ENTRYPOINT ["canary"]
CMD ["serve", "--config", "/etc/canary/canary.toml"]
