#!/usr/bin/env bash
# `lockstep bots` itself: its flags, its summary and its exit status.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

test_wrong_usage_is_explained() {
    local flags text
    while IFS='|' read -r flags text; do
        # shellcheck disable=SC2086
        expect_status 2 lockstep bots --server 127.0.0.1:0 $flags
        expect_text err "$text"
    done <<'END'
--count 0|--count
--loss 101|use 0 to 100
--loss nan|is not a percentage
--count 2 --cheat 3|there are only 2 bots
--count 2 --ticket x|each bot needs its own --ticket
--soak 1m --ticket x|a ticket is for one match
END
    expect_status 1 lockstep bots --server 127.0.0.1:0 --ticket x
    expect_text err 'ticket 1: '
}

test_bots_that_never_get_in_fail() {
    start_daemon "${quick[@]}" --guests off
    expect_status 1 lockstep bots --server "$udp" "${coins[@]}" --count 12 --json
    expect_json out '.[0] | .bots == 12 and .finished == 0 and .failed == 12 and .checksums == {}'
    expect_text err 'never got in: '
    expect_text err 'and 2 more'
}

test_seconds_bounds_the_wait_for_a_room_and_leaving_early_is_no_failure() {
    start_daemon "${quick[@]}" --room-size 2
    expect_status 1 lockstep bots --server "$udp" "${coins[@]}" --count 1 --seconds 200ms
    expect_text err 'bot-1 never got in'
    # Again, if the machine is too busy for them to get in within that time.
    eventually play "${coins[@]}" --count 2 --seconds 1
    expect_json summary '.[0] | .finished == 0 and .frames > 0 and (.checksums | length) == 1'
}

test_a_kicked_bot_is_lost_and_a_signal_sends_the_rest_home() {
    start_daemon "${quick[@]}" --room-size 2 "${in_step[@]}"
    start_bots summary "${coins[@]}" --count 2
    await room_started
    await_frames 30
    console_says 'kick 1' .ok
    eventually grep -q 'was lost' summary.err
    kill -TERM "${bots[summary]}"
    await_bots summary 1
    expect_json summary '.[0] | .failed == 1 and .frames > 0'
}

test_an_honest_bot_out_of_sync_fails() {
    local drifting=(--game "$LOCKSTEP_BIN/../tests/worker/troubled.so")
    start_daemon "${drifting[@]}" --world random=1 --tick-rate 60 --room-size 1 --match-frames 60 \
        --checksum-every 5
    expect_status 1 lockstep bots --server "$udp" "${drifting[@]}" --count 1 --json
    expect_json out '.[0].desyncs > 0'
    expect_text err 'bot-1 went out of sync'
}

test_light_bots_report_true_checksums_from_more_sockets_than_the_soft_limit() {
    start_daemon --world arena --room-size 30 --checksum-every 5 --match-frames 50 "${in_step[@]}"
    ulimit -Sn 30
    play --count 60 --light --cheat 1 --jitter 20 --delay 20
    await room_ended 2
    expect_json summary ".[0] | .finished == 60 and
        .checksums == $(events room_ended | jq -cs 'map({(.room): .checksum}) | add')"
    events desync >desyncs
    expect_json desyncs 'length > 0 and all(.player == "cheat-1")'
}

test_a_cheat_that_a_reconnect_undoes_is_done_again() {
    start_daemon "${quick[@]}" --room-size 1 --checksum-every 600 "${in_step[@]}"
    start_bots summary "${coins[@]}" --count 1 --cheat 1
    await room_started
    await_frames 40
    stop_daemon
    events desync >caught
    start_daemon "${quick[@]}" --listen "$udp"
    await_frames 30
    console_says close .ok
    await_bots summary
    stop_daemon
    events desync >>caught
    [[ -s caught ]] || fail "the cheat was not caught: $(cat log)"
}

# Not every one will do: a recording ends early if all its bots reconnect at once.
has_kept_a_desync() {
    local name
    while read -r name; do
        lockstep replay verify --json "${coins[@]}" "$name.lsr" >verdict &&
            expect_json verdict '.[0] | .ok and .frames >= 20 and .checks > 0' &&
            expect_json "$name.jsonl" 'all(.player == "cheat-1" and .cheat and .frame >= 20)' && return
    done < <(sed -n 's/.* had a desync; kept \(.*\)\.lsr and .*/\1/p' summary.err)
    return 1
}

test_a_soak_plays_match_after_match_and_keeps_what_shows_a_desync() {
    start_daemon "${quick[@]}" --room-size 2 --match-frames 60 --checksum-every 5
    start_bots summary "${coins[@]}" --count 2 --cheat 1 --soak 1h --delay 1
    await room_ended 2
    eventually has_kept_a_desync
    eventually grep -q ' of 3600 s: ' summary.err
    kill -INT "${bots[summary]}"
    await_bots summary
    expect_json summary '.[0].checksums | length >= 2'
}

test_a_soak_ends_by_itself() {
    start_daemon "${quick[@]}" --guests off
    expect_status 1 lockstep bots --server "$udp" "${coins[@]}" --count 1 --soak 200ms
}

run_tests "$@"
