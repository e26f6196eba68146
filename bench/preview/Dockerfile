# Debian's packages, unpacked, with the little that their installers would have done.
FROM scratch
COPY --from=debian / /
RUN ["/bin/bash", "-ec", "mkdir -p /var/lib/nginx /var/log/nginx; chmod 1777 /tmp; \
  printf '%s\\n' root:x:0:0::/:/bin/bash postgres:x:104:106::/tmp:/bin/bash nobody:x:65534:65534::/:/bin/false >/etc/passwd; \
  printf '%s\\n' root:x:0: postgres:x:106: nogroup:x:65534: >/etc/group; \
  python3 -m compileall -qq /usr/lib/python3 /usr/lib/python3.11 || true"]
