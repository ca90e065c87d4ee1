#!/usr/bin/env bash
# The packages of three platforms, in one room.
# shellcheck source=tests/packages/common.sh
source "$LOCKSTEP_SOURCE/tests/packages/common.sh"

test_linux_windows_and_chromium_end_on_one_checksum() {
    has wine chromium
    unpack linux
    unpack windows
    build_for linux player linux/example/{player,coins}.c
    build_for windows player.exe windows/example/{player,coins}.c
    install_project "$js/tests/project" project "$packages"/lockstep-netcode-*.tgz
    serve_pages project
    serve --game "$native_coins" --room-size 3 --match-frames 180 "${in_step[@]}"

    ./player "$udp" >on-linux &
    local on_linux=$!
    wine player.exe "$udp" >on-windows &
    local on_windows=$!
    node "$js/tests/chromium.js" coins "$pages?server=$websocket" >in-chromium
    wait $on_linux
    wait $on_windows

    local checksum room
    checksum=$(last_checksum)
    room=$(events room_ended | jq -r .room)
    expect_text on-linux "room $room ended at frame 180 with checksum $checksum"
    expect_text on-windows "room $room ended at frame 180 with checksum $checksum"
    expect_json in-chromium ".[0] | .room == \"$room\" and .frame == 180 and .checksum == \"$checksum\""
    expect_json log 'all(.event != "desync")'
    stop_daemon
}

run_tests "$@"
