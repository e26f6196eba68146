ARG JDK_IMAGE=eclipse-temurin:25-jdk
ARG BASE_IMAGE=debian:12-slim

# The jars and the probe are the same for every processor, so they are built without emulation.
FROM --platform=$BUILDPLATFORM ${JDK_IMAGE} AS build
WORKDIR /src
COPY scripts/tools.sh scripts/
RUN bash -ec 'root=$PWD; source scripts/tools.sh; need mvn maven; need_clang; need_node'
COPY . .
RUN --mount=type=cache,target=/root/.m2/repository ./ebb agent --help

# To use jars that are built already, pass --build-context jars=cli/target.
FROM scratch AS jars
COPY --from=build /src/cli/target /

FROM ${JDK_IMAGE} AS assemble
COPY LICENSE /src/
COPY dist/assemble dist/ebb dist/AddStackMaps.java /src/dist/
COPY --from=jars ebb.jar /src/cli/target/
COPY --from=jars lib /src/cli/target/lib
RUN /src/dist/assemble /opt/ebb

FROM ${BASE_IMAGE}
RUN set -e; \
    if ! ls /usr/lib/*/libbpf.so.1 2>/dev/null; then \
      apt-get update; \
      apt-get install -y --no-install-recommends libbpf1; \
      rm -rf /var/lib/apt/lists/*; \
    fi
COPY --from=assemble /opt/ebb /opt/ebb
ENV PATH=/opt/ebb/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER 65532:65532
ENTRYPOINT ["/opt/ebb/bin/ebb"]
