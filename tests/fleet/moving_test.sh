#!/usr/bin/env bash
# Real daemons on a real PostgreSQL: matches that move, and outlive their holders and the database.
# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"

two='{"players": ["ann", "bob"]}'

test_a_match_moves_by_hand_and_by_a_drain_and_loses_no_frame() {
    start_database
    start_member a "${coins[@]}"
    start_member b "${coins[@]}"
    play_at a "$two" "${coins[@]}"
    eventually at a knows_of 2
    at a console_says "move $room ${udps[a]}" '.error | contains("is the one that has it")'
    at a console_says "move $room nobody" '.error | contains("no member has")'
    eventually at a console_says move .ok # a stalled machine may call one off
    eventually holds b '.epoch == 1 and all(.players[]; .connected)'
    at a api 200 GET /v1/members
    expect_json a/reply ".[0].members | map({self, rooms}) | sort_by(.self) ==
        [{self: false, rooms: [\"$room\"]}, {self: true, rooms: []}]"
    at a api 404 GET "/v1/results/$room"
    expect_json a/reply '.[0].code == "no_result_yet"'
    # The game that was loaded beforehand is the one that plays on.
    (($(at b events worker_assigned | wc -l) <= $(grep -c '"command":"move"' a/log)))
    at b api 200 GET /v1/workers
    expect_json b/reply ".[0].workers | map(.rooms) == [[\"$room\"]]"

    at b stop_daemon TERM
    eventually holds a '.epoch == 2 and all(.players[]; .connected)'
    at a console_says members '.members | length == 1'
    close_at a
    expect_one_end a "${coins[@]}"
    expect_json summary '.[0].rewound == 0'
    at a stop_daemon TERM
}

test_a_match_outlives_its_machine_with_its_own_content_and_its_save() {
    start_database
    mkdir other
    printf 'id,name\n999,pebble\n' >other/items.csv
    start_member a --world empty --content builtin --content "$PWD/other"
    start_member b --world empty
    start_member c --world empty
    eventually at a knows_of 3
    play_at a '{"players": ["ann", "bob"], "save": "farm"}'
    at b api 409 POST /v1/rooms '{"players": ["eve"], "save": "farm"}'
    expect_text b/reply "room $room holds the save"
    at a kill_daemon
    rm -r a/data
    eventually grep -q room_resumed b/log c/log
    local heir=b other=c
    grep -q room_resumed b/log || heir=c other=b
    eventually holds $heir '.phase == "playing" and all(.players[]; .connected)'
    close_at $heir
    expect_one_end $other
    sql_says 'SELECT name FROM saves' farm
    at $other open_room '{"players": ["eve"], "save": "farm"}'
}

test_a_match_and_its_result_outlive_the_database() {
    start_database
    start_member a --world empty
    play_at a "$two"
    stop_postgres
    at a await database_away
    at a api 503 POST /v1/rooms "$two"
    at a await_frames 15
    close_at a
    at a api 503 GET "/v1/results/$room"
    kill -TERM "${pids[a]}"
    at a await archive_failed
    start_postgres
    at a await_exit
    start_member b --world empty
    expect_one_end b
}

test_a_database_that_hangs_is_given_up_on_and_found_again() {
    start_database
    start_member a --world empty
    play_at a "$two"
    mapfile -t processes < <(echo "$postgres" && pgrep -P "$postgres")
    trap 'kill -CONT "${processes[@]}" 2>/dev/null || true; remove_postgres; end_own_jobs' EXIT
    kill -STOP "${processes[@]}" || true
    at a await database_away
    at a await_frames 5
    kill -CONT "${processes[@]}" || true
    at a await database_back
    close_at a
    expect_one_end a
}

test_a_restarted_member_goes_on_at_once_from_its_own_journal() {
    start_database
    start_member a --world empty
    play_at a "$two"
    at a kill_daemon
    start_member a --world empty --listen "${udps[a]}"
    eventually holds a '.epoch == 1 and all(.players[]; .connected)'
    sql_says 'SELECT lease FROM rooms' 1
    close_at a
    expect_one_end a
    expect_json summary '.[0].rewound == 0'
}

test_a_member_with_another_build_is_never_given_the_room_and_only_ends_it() {
    start_database
    { cat "$LOCKSTEP_BIN/example/coins.so" && echo rebuilt; } >rebuilt.so
    start_member a "${coins[@]}"
    start_member b --game "$PWD/rebuilt.so"
    play_at a '{"players": ["ann"], "save": "farm"}' "${coins[@]}"
    eventually at a knows_of 2
    at a console_says move '.error | contains("another build")'
    kill -TERM "${pids[a]}"
    at a await room_stays
    at a await_frames 5
    at a kill_daemon
    sql "UPDATE members SET renewed_ms = 0 WHERE address = '${udps[a]}'" >/dev/null
    at b await room_ended
    at b api 200 GET '/v1/results?player=ann'
    expect_json b/reply '.[0].results[0] | .ending == "abandoned" and .result == null and .replay_whole'
    at b open_room '{"players": ["eve"], "save": "farm"}'
}

test_the_demo_moves_a_match_and_kills_its_holder() {
    has postgres
    expect_status 0 "$LOCKSTEP_SOURCE/tools/fleet/demo.sh"
    expect_text out 'all four are playing on b'
    grep -q '^takeover .* resumed at frame' out
    grep -q '^replay  *ok' out
}

run_tests "$@"
