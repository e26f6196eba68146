# Stands in for debian:12-slim with libbpf1: busybox, and this machine's glibc and libbpf.
FROM localhost/busybox:lab
COPY --from=libraries . /
