# shellcheck shell=bash
# The runtimes of C#, which come from conda-forge.

# install_from_conda FOLDER PACKAGE
install_from_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "This needs $2 from conda-forge. Install micromamba, and run it again." >&2
        return 1
    fi
    echo "Installing $2 into $1" >&2
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
}

# need_dotnet FOLDER: puts `dotnet` on the PATH. Unless an SDK is there already, it installs
# one into FOLDER.
need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
        DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true DOTNET_EnableDiagnostics=0
    # Nothing is left running afterwards.
    export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
    [[ -z $(dotnet --list-sdks 2>/dev/null) ]] || return 0
    export DOTNET_ROOT=$1/lib/dotnet
    PATH=$DOTNET_ROOT:$PATH
    [[ -d $DOTNET_ROOT/sdk ]] || install_from_conda "$1" dotnet-sdk=8
}

# need_mono FOLDER: the same for Mono, which is always installed. Debian's is built by a compiler
# that leaves ReadOnlySpan unusable.
need_mono() {
    PATH=$1/bin:$PATH
    [[ -x $1/bin/mono ]] || install_from_conda "$1" mono=6.12
}
