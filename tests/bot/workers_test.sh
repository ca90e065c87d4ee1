#!/usr/bin/env bash
# Bots whose game runs in workers.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

ulimit -c 0
troubled=$LOCKSTEP_BIN/../tests/worker/troubled
server=(--game "$troubled.so" --tick-rate 60 --checksum-every 5 "${in_step[@]}")

test_bots_play_a_program_and_a_game_of_globals() {
    local flags
    start_daemon "${server[@]}" --room-size 2 --match-frames 30
    for flags in -program -globals.so '-globals.so --light'; do
        # shellcheck disable=SC2086
        play --count 4 --game "$troubled"$flags
        expect_json summary '.[0] | .finished == 4 and .desyncs == 0'
    done
    expect_no_desync
}

test_bots_give_the_games_orders_in_turn() {
    local flags played=0
    start_daemon "${server[@]}" --room-size 1 --world orders=128
    for flags in .so -program '.so --light'; do
        # shellcheck disable=SC2086
        start_bots summary --count 1 --game "$troubled"$flags
        await room_started $((++played))
        eventually console_says show '.gold == 10'
        console_says close .ok
        await_bots summary
    done
    stop_daemon
}

test_a_bots_order_that_is_too_long_is_named() {
    start_daemon "${server[@]}" --room-size 1 --world orders=129
    expect_status 1 lockstep bots --server "$udp" --count 1 --game "$troubled.so"
    expect_text err 'bot_command wrote 129 bytes, and the limit is 128'
    stop_daemon
}

test_light_bots_in_workers_go_on_from_a_snapshot() {
    start_daemon "${server[@]}" --room-size 2
    start_bots summary --game "$troubled-program" --count 2 --light
    await room_started
    await_frames 20
    stop_daemon
    start_daemon "${server[@]}" --listen "$udp"
    await_frames 30
    console_says close .ok
    await_bots summary
    expect_agreement summary
    expect_no_desync
}

test_a_workers_fault_ends_the_bots_before_anyone_is_blamed() {
    start_daemon --game relay --tick-rate 60 --checksum-every 5 --room-size 3 --world crash=10 "${in_step[@]}"
    expect_status 1 lockstep bots --server "$udp" --game "$troubled-program" --count 3
    expect_text err 'lockstep bots: the game failed: step died of SIGSEGV at frame 10'
    ! grep -q 'out of sync' err || fail "$(<err)"
    stop_daemon
    expect_no_desync
}

test_a_warning_about_the_content_is_shown() {
    mkdir content
    printf 'id,name\n7,\xb1\xa6\xcf\xe4\n' >content/interactables.csv
    start_daemon --world empty --room-size 1 --match-frames 5
    play --count 1 --content builtin --content content
    expect_text summary.err 'warning: '
}

run_tests "$@"
