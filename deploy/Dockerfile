# From the repository's root: docker build -f deploy/Dockerfile -t fanjoin .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN scripts/package.sh

FROM ${BASE}
COPY --from=build /src/build/fanjoin_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/fanjoin_*.deb rclone ca-certificates \
    && rm -rf /tmp/* /var/lib/apt/lists/* /var/cache/apt/*
USER 10001:10001
ENV HOME=/tmp
ENTRYPOINT ["fanjoin"]
