#!/usr/bin/env bash
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

test_a_cheat_is_named_with_its_field_and_all_end_on_the_servers_checksum() {
    start_daemon --world arena --match-frames 75 "${in_step[@]}"
    play --count 4 --cheat 1
    expect_agreement summary
    expect_json summary '.[0] | .frames == 300 and .desyncs > 0 and .failed == 0'
    events desync >desyncs
    expect_json desyncs 'all(.player == "cheat-1") and
        any(.[0].fields[]; (.name | test("^creature\\[\\d+\\]\\.health$")) and .client > .server)'
    expect_verified
    expect_verified --snapshots
    stop_daemon INT
}

test_a_repeat_offender_is_removed_and_the_match_goes_on() {
    start_daemon "${quick[@]}" --room-size 3 --strikes 1
    start_bots summary "${coins[@]}" --count 3 --cheat 1
    await player_removed
    await_frames 10
    console_says close .ok
    await_bots summary
    expect_agreement
    events player_removed >removed
    expect_json removed 'map(.player) == ["cheat-1"]'
    expect_json summary '.[0] | .finished == 2 and .failed == 0'
}

test_a_lossy_link_changes_no_frame() {
    start_daemon "${quick[@]}" --match-frames 120
    play "${coins[@]}" --loss 10 --delay 70 --jitter 10
    expect_agreement summary
    expect_no_desync
    # The link really was slow: no input can beat the least round trip.
    expect_json summary '.[0].latency_ms | .p50 >= 120 and .p99 >= .p50'
    expect_verified "${coins[@]}"
}

test_a_room_of_128_plays() {
    start_daemon --world arena --room-size 128 --match-frames 45 "${in_step[@]}"
    play --count 128
    expect_agreement summary
    expect_no_desync
    expect_verified
    lockstep replay export "$replay" >frames
    expect_json frames '[.[].events[] | select(.kind == "join") | .seat] | unique | length == 128'
}

test_a_relay_outvotes_a_cheat_in_the_built_in_game() {
    start_daemon --game relay --world arena
    start_bots summary --count 4 --cheat 1
    await desync
    await_frames 15
    console_says close .ok
    await_bots summary
    expect_agreement summary
    events desync >desyncs
    expect_json desyncs 'all(.player == "cheat-1")'
    expect_verified --game builtin
}

run_tests "$@"
