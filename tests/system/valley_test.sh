#!/usr/bin/env bash
# The built-in game over the network. The console takes the bots to the action, to keep it short.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

boss=900601
squad=(900401 900402 900403 900404)

# seat_says SEAT COMMAND FILTER
seat_says() {
    call POST /v1/command "{\"seat\": $1, \"command\": \"$2\"}" >/dev/null
    expect_json reply ".[0] | $3"
}

# is_hurt GUID...: one of them is.
is_hurt() {
    local guid
    for guid in "$@"; do
        console_says "show entity $guid" '.ok and .health < .max_health' && return
    done
}

has_loot() {
    seat_says 6 'show player' '.bag != {}' || seat_says 7 'show player' '.bag != {}'
}

test_bots_fight_the_boss_and_a_squad_and_open_a_chest_with_no_desync() {
    start_daemon --world valley --room-size 8 --checksum-every 3
    start_bots summary --count 8 --loss 2 --delay 10
    await player_joined 8
    local seat
    for seat in 0 1 2; do
        seat_says $seat "tp 132 $((54 + seat))" .ok
        seat_says $((seat + 3)) "tp 87 $((seat - 4))" .ok
    done
    seat_says 6 'ci 1001' .ok
    eventually is_hurt "${squad[@]}"
    eventually is_hurt "$boss"
    eventually has_loot
    await_frames 60

    console_says close .ok
    await_bots summary
    expect_agreement summary
    expect_no_desync
    expect_verified --snapshots
}

run_tests "$@"
