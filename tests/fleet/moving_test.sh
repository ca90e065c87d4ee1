#!/usr/bin/env bash
# One match among real daemons, on a real PostgreSQL. real_test.sh has the slower stories.
# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"

test_a_match_moves_by_hand_and_by_a_drain_and_loses_no_frame() {
    start_database
    start_member a "${coins[@]}"
    start_member b "${coins[@]}"
    play_at a '{"players": ["ann", "bob"]}' "${coins[@]}"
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

run_tests "$@"
