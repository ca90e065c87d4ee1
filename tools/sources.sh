# shellcheck shell=bash
# Gets libraries as source, for builds that no distribution has. It needs Debian's keys and mirror.

# fetch_sources FOLDER PACKAGE...: unpacks those source packages of Debian 13, with their patches,
# each into FOLDER/PACKAGE, unless it is there already. The system's own lists are left alone.
fetch_sources() {
    local root=$1 mirror package missing=()
    for package in "${@:2}"; do
        [[ -d $root/$package ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Downloading the source of ${missing[*]}" >&2
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
    rm -rf "$root/downloads"
    mkdir -p "$root/lists/partial" "$root/downloads"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$root/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$root/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$root/downloads" && "${apt[@]}" source --download-only --only-source "${missing[@]}" >/dev/null)
    for package in "${missing[@]}"; do
        # apt has checked the files against the signed lists.
        dpkg-source -q --no-check --no-copy --extract "$root/downloads/$package"_*.dsc "$root/downloads/$package" >/dev/null
        mv "$root/downloads/$package" "$root/$package"
    done
}
