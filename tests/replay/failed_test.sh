#!/usr/bin/env bash
# The replay of a room that the real daemon gave up on repeats its fault.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

ulimit -c 0
troubled=(--game "$LOCKSTEP_BIN/../tests/worker/troubled.so")

# expect_repeat WORLD CAUSE [FLAG]...: a room in that world fails of that cause, and so does verify.
expect_repeat() {
    start_daemon "${troubled[@]}" --tick-rate 60 --room-size 1 --world "$1" "${in_step[@]}" "${@:3}"
    start_bots summary "${troubled[@]}" --count 1
    await room_ended
    stop_daemon
    expect_status 1 lockstep replay verify --json "${troubled[@]}" data/replays/*.lsr
    expect_json out ".[0] | .repeated and .fault.cause == \"$2\" and (has(\"bad_frame\") | not)"
}

test_a_crash_in_a_step_repeats() {
    expect_repeat crash=10 'died of SIGSEGV'
    expect_json out '.[0].fault | .hook == "step" and .frame == 10'
    expect_status 0 lockstep replay dump "${troubled[@]}" data/replays/*.lsr
    expect_text out 'match.frame 9'
}

test_a_crash_in_a_save_repeats() {
    expect_repeat badsave=10 'died of SIGSEGV'
    expect_json out '.[0].fault.hook == "save"'
}

test_a_hang_repeats_by_the_servers_limit() {
    expect_repeat hang=10 'did not answer within 2 s' --step-limit 2s
}

test_a_leak_repeats_by_the_servers_limit() {
    expect_repeat leak=10 'passed the limit of 100 MB of memory' --worker-memory 100
}

run_tests "$@"
