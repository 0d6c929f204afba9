# From the root of a checkout, build the server's image:
#   docker build -f deploy/docker/Dockerfile -t egress-canary .
# Or the one for jobs that check containers and pods, which adds the docker and kubectl clients:
#   docker build -f deploy/docker/Dockerfile --target launcher -t egress-canary-launcher .
FROM debian:12 AS build
COPY . /source
# Only BuildKit reads Dockerfile.dockerignore, so another builder brings the checkout's own builds.
RUN rm -rf /source/build /source/build-* && /source/dev package

FROM debian:12-slim AS server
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

# A pod with no shell needs kubectl 1.31, and Debian 12 has 1.20. Debian 13's clients need only
# libc, and run with Debian 12's.
FROM debian:13-slim AS clients
RUN apt-get update && apt-get install -y --no-install-recommends docker-cli kubectl

FROM server AS launcher
COPY --from=clients /usr/bin/docker /usr/bin/kubectl /usr/bin/
CMD ["--help"]

# The last stage is what a build with no --target gives.
FROM server
