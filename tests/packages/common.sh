# shellcheck shell=bash
# What the packages' tests share. tools/test-packages runs them, with the packages that it has built
# in $LOCKSTEP_PACKAGES, from the top of the checkout.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
source tools/packaging/guides.sh
# shellcheck source=tools/packaging/npm.sh
source tools/packaging/npm.sh

# shellcheck disable=SC2034
native_coins=$LOCKSTEP_BIN/example/coins.so
export LOCKSTEP_TICK_RATE=60
# shellcheck disable=SC2034
packages=$LOCKSTEP_PACKAGES # as the guides call it

last_checksum() {
    await room_ended
    events room_ended | jq -rs '.[-1].checksum'
}

# expect_bots_to_play GAME: that language's game of tally, with a cheat who is named by field.
# It calls the script's own read_result.
expect_bots_to_play() {
    open_room '{"players": ["ann", "bob"]}'
    expect_status 0 lockstep bots --game "$1" --cheat 1 "${tickets[@]}"
    read_result
    expect_json result '.[0].result.players | .[0] > 0 and .[1:3] == [100, 5] and .[5:7] == [101, 5]'
    events desync >desyncs
    expect_json desyncs '.[0].fields[0].name | test("^player\\[[01]\\]\\.x$")'
    expect_status 0 lockstep replay verify --game "$1" --snapshots=40 "data/replays/$room.lsr"
}

# follow PAGE N: runs its Nth block of commands, on a free port, with their output in ./printed.
follow() {
    # shellcheck disable=SC2016
    eval "$(block "$1" sh "$2" | sed '/^daemon=/d
        s/^lockstepd \(.*\) --websocket 127.0.0.1:7777 &$/serve "${in_step[@]}" \1; port=$websocket/
        s/^lockstepd \(.*\) &$/start_daemon "${in_step[@]}" \1; port=$udp/
        s/127.0.0.1:7777/$port/')" >printed
}

# serve [FLAG]...: starts a daemon with a port for browsers, and sets `websocket` too.
serve() {
    start_daemon --websocket 127.0.0.1:0 "$@"
    # shellcheck disable=SC2034
    websocket=$(events listening | jq -r .websocket)
}

# serve_pages FOLDER: sets `pages` to its URL.
serve_pages() {
    node "$js/serve.js" "$1" 0 >port &
    eventually test -s port
    # shellcheck disable=SC2034
    pages=http://127.0.0.1:$(<port)/
}

# unpack linux|windows: that C archive, as a folder of that name.
unpack() {
    if [[ $1 == linux ]]; then
        tar -xf "$LOCKSTEP_PACKAGES"/lockstep-*-linux-x64.tar.gz
    else
        unzip -q "$LOCKSTEP_PACKAGES"/lockstep-*-windows-x64.zip
    fi
    mv lockstep-*-"$1"-x64 "$1"
}

# build_for linux|windows PROGRAM SOURCE...: with pkg-config, against that unpacked archive.
build_for() {
    local flags compiler=(cc "-Wl,-rpath,$PWD/linux/lib")
    read -ra flags < <(PKG_CONFIG_LIBDIR=$1/lib/pkgconfig pkg-config --cflags --libs lockstep)
    if [[ $1 == windows ]]; then
        compiler=(x86_64-w64-mingw32-gcc)
        cp windows/bin/lockstep.dll .
    fi
    "${compiler[@]}" -Wall -Werror "${@:3}" "${flags[@]}" -o "$2"
}

expect_licences() {
    local library
    expect_text "$1/LICENSE.md" "MIT License"
    for library in enet libfixmath libsodium libzstd xxhash; do
        expect_text "$1/Third Party Notices.md" "## $library "
    done
}
