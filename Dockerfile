# docker build -t lockstep .      Any Debian or Ubuntu base will do. See docs/deploy.md.
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS build
ARG DEBIAN_FRONTEND=noninteractive
WORKDIR /source
COPY tools/packages tools/
RUN apt-get update \
    && awk '$1 == "build" { print $2 }' tools/packages \
        | xargs apt-get install -y --no-install-recommends
COPY . .
RUN meson setup build --prefix=/usr/local --libdir=lib --buildtype=release --strip \
        --auto-features=disabled \
    && meson install -C build --destdir=/staged
# The packages that hold the programs' libraries, whose names change from one base to the next.
RUN objdump -p /staged/usr/local/bin/* | awk '$1 == "NEEDED" { print "*/" $2 }' | sort -u \
        | xargs dpkg-query --search | grep -v '^diversion by ' | cut -d: -f1 | sort -u >/needed

FROM $BASE
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=build /needed /needed
RUN apt-get update \
    && xargs -a /needed apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /needed /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && useradd --uid 10001 --user-group --home-dir /var/lib/lockstep --shell /usr/sbin/nologin lockstep \
    && install -d -o lockstep -g lockstep -m 0700 /var/lib/lockstep
COPY --from=build /staged/usr/local/bin /usr/local/bin
COPY --from=build /staged/usr/local/lib/lockstep /usr/local/lib/lockstep
COPY --from=build /staged/usr/local/share/lockstep /usr/local/share/lockstep

# A container's own addresses are reached only through the ports that the operator publishes.
# Guests stay out, since the game no longer listens on loopback alone.
ENV LOCKSTEP_LISTEN=0.0.0.0:7777 \
    LOCKSTEP_HTTP=0.0.0.0:7780 \
    LOCKSTEP_DATA=/var/lib/lockstep \
    LOCKSTEP_LOG=json
USER 10001:10001
VOLUME /var/lib/lockstep
EXPOSE 7777/udp 7780/tcp
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
    CMD curl -fsS --noproxy '*' "http://127.0.0.1:${LOCKSTEP_HTTP##*:}/healthz" || exit 1
ENTRYPOINT ["lockstepd"]
