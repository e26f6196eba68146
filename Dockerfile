# Build the jars first:  mvn package -DskipTests && docker build -t localhost/ebb:0.1.0 .
ARG JDK_IMAGE=eclipse-temurin:25-jdk
ARG BASE_IMAGE=debian:12-slim

FROM ${JDK_IMAGE} AS assemble
COPY LICENSE /src/
COPY dist/assemble dist/ebb /src/dist/
COPY cli/target/ebb.jar /src/cli/target/
COPY cli/target/lib /src/cli/target/lib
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
