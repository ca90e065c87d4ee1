# shellcheck shell=bash
# Runs Windows programs.

# Gives Wine a quiet prefix of our own, with no .NET or browser to download. A prefix has a link to /,
# so it is kept out of the checkout, where tools that search would follow that.
need_wine() {
    export WINEPREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/wine
    export WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=
    [[ ! -f $WINEPREFIX/system.reg ]] || return 0
    echo "Setting up Wine in $WINEPREFIX" >&2
    mkdir -p "$WINEPREFIX"
    env -u DISPLAY wineboot --init >"$WINEPREFIX/boot.log" 2>&1
    wineserver --wait
}
