#!/usr/bin/env bash
# What becomes of a player whose process is stopped, under each policy for late input. Bots of the
# example game always hold a direction, so a zero is never their own.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

# freeze POLICY [FLAG]...: starts a room of two, and stops the second bot's process in mid-play.
freeze() {
    start_daemon "${quick[@]}" --room-size 2 --late "$@"
    start_bots awake "${coins[@]}" --count 1
    start_bots sleeper "${coins[@]}" --count 1
    await room_started
    await_frames 30
    kill -STOP "${bots[sleeper]}"
}

# Lets the sleeper catch up and ends the match. Leaves the replay's frames in ./frames.
thaw() {
    kill -CONT "${bots[sleeper]}"
    await_frames 15
    eventually room_is 'all(.players[]; .connected and .lag_frames < 15)'
    console_says close .ok
    await_bots awake
    await_bots sleeper
    expect_agreement awake sleeper
    expect_no_desync
    expect_verified "${coins[@]}"
    lockstep replay export "$replay" >frames
}

made_up='[.[] | .inputs[.filled[]]]'

test_a_frozen_player_holds_up_no_one_and_is_given_empty_inputs() {
    freeze empty
    await_frames 90
    thaw
    expect_json sleeper '.[0].filled >= 30'
    expect_json frames "$made_up | length >= 30 and all(. == 0)"
}

test_repeat_carries_on_the_last_word_for_a_few_frames() {
    freeze repeat
    await_frames 90
    thaw
    expect_json frames "$made_up | any(. != 0) and any(. == 0)"
}

stands_still() {
    room_is '.frame >= 0'
    local frame
    frame=$(jq '.rooms[0].frame' reply)
    sleep 0.3
    room_is ".frame == $frame"
}

test_wait_holds_the_room_and_makes_nothing_up() {
    freeze wait --late-wait 1h
    eventually stands_still
    thaw
    expect_json frames "$made_up == []"
}

test_wait_drops_a_player_at_its_limit() {
    freeze wait --late-wait 500ms
    await player_left
    await_frames 15
}

run_tests "$@"
