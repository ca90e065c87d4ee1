# shellcheck shell=bash
# Runs Windows programs.

# need_wine FOLDER: gives Wine a quiet prefix of our own there, with no .NET or browser to download.
need_wine() {
    export WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=
    [[ ! -f $WINEPREFIX/system.reg ]] || return 0
    echo "Setting up Wine in $1" >&2
    mkdir -p "$WINEPREFIX"
    env -u DISPLAY wineboot --init >"$WINEPREFIX/boot.log" 2>&1
    wineserver --wait
}
