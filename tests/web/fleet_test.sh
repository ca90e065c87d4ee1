# shellcheck shell=bash
# The pages' routes on a member of a fleet.

# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"

# shows PATH FILTER
shows() {
    call GET "/pages/$1" >/dev/null
    expect_json reply ".[0] | $2"
}

test_a_member_shows_the_replays_and_the_desyncs_of_another() {
    start_database
    start_member a --world empty --checksum-every 5
    start_member b --world empty
    at a open_room '{"players": ["ann"], "seats": 1}'
    lockstep bots --cheat 1 "${tickets[@]}" >/dev/null &
    eventually at b shows desyncs '.desyncs[0].player == "ann"'
    sql "INSERT INTO desyncs SELECT '0-' || n, 0, convert_to('{\"frame\":' || n || '}', 'UTF8')
        FROM generate_series(1001, 1200) AS n" >/dev/null
    at b shows 'desyncs?before=0-1050&line=0&count=2' '[.desyncs[].frame] == [1049, 1048] and .next.before == "0-1047"'
    at b shows 'desyncs?search=ann' '.desyncs[0].player == "ann" and .next.before == "0-1102"'
    close_at a
    at b shows "replays/$room/map" '.frames > 0 and .map.world == "empty"'
}

run_tests "$@"
