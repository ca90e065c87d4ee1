# shellcheck shell=bash
# Shared by the scripts beside it: installs what is missing, and builds.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# need GROUP...: installs the packages that tools/packages lists for those groups.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "Not Debian or Ubuntu: assuming that you installed what tools/packages lists." >&2
        return
    fi
    local group package missing=() as_root=()
    while read -r group package _; do
        if [[ " $* " == *" $group "* ]] &&
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done <tools/packages
    ((${#missing[@]} > 0)) || return 0

    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts promtool on the PATH. Debian 12 has it only inside the package of the Prometheus server,
# which is unpacked here so that no service is installed. Without it, its test is skipped.
need_promtool() {
    local folder=$PWD/build/promtool
    PATH=$PATH:$folder/usr/bin
    if command -v promtool >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    echo "Unpacking promtool into $folder" >&2
    mkdir -p "$folder"
    (
        cd "$folder" &&
            { apt-get download -qq promtool || apt-get download -qq prometheus; } 2>/dev/null &&
            dpkg-deb --fsys-tarfile ./*.deb | tar -x ./usr/bin/promtool
    ) || echo "Cannot get promtool." >&2
    rm -f "$folder"/*.deb
}

# configure FOLDER [MESON OPTION]...: in CI a warning is an error.
configure() {
    local folder=$1 again=() log
    shift
    [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
    [[ ${CI:-} != true ]] || set -- "$@" -Dwerror=true
    # Ninja may run Meson once more, and that is best done where it is not seen either.
    if ! log=$(meson setup "${again[@]}" "$folder" "$@" 2>&1 && ninja -C "$folder" build.ninja 2>&1); then
        echo "$log" >&2
        return 1
    fi
}

# build FOLDER [MESON OPTION]...
build() {
    echo "Building in $1/" >&2
    configure "$@"
    ninja -C "$1" --quiet | sed -u '/^ninja: no work to do/d' >&2
}
