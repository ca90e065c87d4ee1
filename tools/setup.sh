# shellcheck shell=bash
# Shared by the scripts beside it: installs what is missing, and builds.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# apt_get ARGUMENT...: as root, and quietly.
apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y "$@" >/dev/null
}

# is_offered PACKAGE: this distribution has it, by the lists that apt last fetched.
is_offered() {
    [[ $(apt-cache madison "$1" 2>/dev/null) == *Packages* ]]
}

# missing_packages GROUP...: prints those of the groups' packages that are not installed.
missing_packages() {
    local group package program
    while read -r group package program; do
        [[ $group && " $* " == *" $group "* ]] || continue
        command -v "$program" >/dev/null ||
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            echo "$package"
    done <tools/packages
}

# need GROUP...: installs the packages that tools/packages lists for those groups. One that the
# distribution lacks, as Ubuntu lacks chromium, is left out; a test that needs it is then skipped.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "Not Debian or Ubuntu: assuming that you installed what tools/packages lists." >&2
        return
    fi
    local package wanted=()
    for package in $(missing_packages "$@"); do
        is_offered libc6 || apt_get update # a new machine has no lists yet
        if is_offered "$package"; then
            wanted+=("$package")
        else
            echo "This distribution has no package $package; going on without it." >&2
        fi
    done
    ((${#wanted[@]} > 0)) || return 0

    echo "Installing missing packages: ${wanted[*]}" >&2
    apt_get update
    apt_get install --no-install-recommends "${wanted[@]}"
}

# Puts promtool on the PATH. Debian 12 has it only inside the package of the Prometheus server,
# which is unpacked here so that no service is installed. Without it, its test is skipped.
need_promtool() {
    local folder=$PWD/build/promtool package=promtool
    PATH=$PATH:$folder/usr/bin
    if command -v promtool >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    echo "Unpacking promtool into $folder" >&2
    mkdir -p "$folder"
    is_offered promtool || package=prometheus
    (
        cd "$folder" && apt_get update && apt-get download -qq "$package" &&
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

# Lines are all that a sanitizer's report needs, and the rest of the debug information is slow to make.
build_sanitized() {
    build build-sanitized -Dtests=enabled -Db_sanitize=address,undefined -Doptimization=1 -Ddebug=false -Dc_args=-g1
}
