#!/usr/bin/env bash
# What each release stored must open, whole, in this one. Each folder here is a release's sample,
# with keys and tokens made for it alone. If a test fails, mend the program and not the sample.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

# Copies $sample here, and sets the rooms that it holds: one `ended` and one `running`.
unpack() {
    cp -r "$sample"/. .
    chmod 600 backend.key data/*.key data/*.token
    ended=$(basename data/replays/*.lsr .lsr)
    running=$(basename data/journals/*.lsj .lsj)
}

test_a_designers_folder_loads_and_plays() {
    unpack
    expect_status 0 lockstep check --content builtin --content content
    expect_text out "0 errors, 0 warnings"
    printf '%s\n' "tp 5 3" "press interact" "show group vault" "ci 7" "sia 2" >script
    expect_status 0 lockstep sandbox --content builtin --content content --world crypt script
    expect_text out "2 Gate: active, open"
    expect_text out "3 Ghoul: active"
    expect_text out "7 Strongbox box"
}

test_the_replay_verifies_as_its_result_says() {
    unpack
    expect_status 0 lockstep replay verify --json --snapshots "data/replays/$ended.lsr"
    expect_json out ".[0] | .frames == 120 and .checksum == $(jq '.result | fromjson.checksum' result.json)"
}

test_a_key_file_and_its_ticket_are_read() {
    unpack
    lockstep ticket keygen backend.key 2>err | diff - trusted-keys
    expect_status 0 lockstep ticket inspect --json "$(<bob.ticket)"
    expect_json out ".[0] | .player == \"bob\" and .room == \"$running\""
}

test_a_server_takes_over_the_data_folder() {
    unpack
    start_daemon --config settings.json
    token=$(<"$sample/data/admin.token")

    # This goes first, since a resumed match waits only 2 s. The ticket has long expired, but its
    # key still holds the seat.
    await room_resumed
    console_says "sia 100" 'any(.rows[]; .name == "Strongbox")'
    expect_status 0 lockstep bots --server "$udp" --ticket "$(<bob.ticket)"
    await room_ended
    expect_status 0 lockstep replay verify --json "data/replays/$running.lsr"
    expect_json out '.[0].frames == 75'

    api 200 GET /v1/server
    expect_json reply ".[0] | .world == \"crypt\" and .public_key == $(jq .public_key result.json)"
    api 200 GET "/v1/results/$ended"
    diff <(jq . reply) <(jq . result.json)
    local query
    for query in '' player=%E6%9D%8E%E9%9B%B7 'player=ann&world=crypt&ending=finished&since_s=1'; do
        api 200 GET "/v1/results?$query"
        expect_json reply "any(.[0].results[]; 0 < .started_s and .started_s <= .ended_s and
            . == . + $(jq -r .result result.json))"
    done
    api 200 GET "/v1/replays/$ended"
    cmp reply "$sample/data/replays/$ended.lsr"
    [[ $(call GET /pages/desyncs) == 200 ]]
    expect_json reply '.[0].desyncs[0] | .player == "ann" and (.fields[0].name | endswith(".health"))'

    open_room '{"players": ["ann"], "seats": 1, "save": "camp"}'
    lockstep bots "${tickets[@]}" >played &
    eventually console_says "show player" .ok
    console_says "show player" '.level == 5 and .bag["3"] == 2'
    stop_daemon
}

# The first release had nothing of this, so its sample gets neither of these tests.
what_version_2_added_is_kept() {
    unpack
    expect_status 0 lockstep replay info --json "data/replays/$ended.lsr"
    expect_json out '.[0] | .format == 2 and .rules == 2 and .options == "by night"'
    expect_status 0 lockstep replay export "data/replays/$ended.lsr"
    expect_text out "a lantern"
    expect_status 0 lockstep replay export "data/journals/$running.lsj"
    expect_text out "a spade"
    expect_status 0 lockstep ticket inspect --json "$(<bob.ticket)"
    expect_json out '.[0].data == "a spade"'

    printf '%s\n' "tp -6.5 7.5 90" "press interact" "show dialogue" >script
    expect_status 0 lockstep sandbox --content builtin --content content --world crypt script
    expect_text out "Something stirs below."

    start_daemon --config settings.json
    open_room '{"players": ["ann"], "seats": 1, "save": "camp"}'
    lockstep bots "${tickets[@]}" >played &
    eventually says_in_room "show player" '.completed == [41]'
    stop_daemon
}

a_write_ahead_log_is_played_into_its_journal() {
    cp -r "$sample/crashed/data" .
    expect_status 0 lockstep replay info --json data/journals/*.lsj
    start_daemon --game relay
    await room_resumed
    events room_resumed >resumed
    expect_json resumed ".[0].frame > $(jq .frames out)"
    stop_daemon
}

says_in_room() {
    api 200 POST /v1/command "{\"room\": \"$room\", \"command\": \"$1\"}"
    expect_json reply ".[0] | $2"
}

for sample in "$LOCKSTEP_SOURCE"/tests/formats/*/; do
    mapfile -t names < <(compgen -A function test_)
    [[ $sample == */0.1.0/ ]] ||
        names+=(what_version_2_added_is_kept a_write_ahead_log_is_played_into_its_journal)
    (($# == 0)) || names=("$@")
    # Not `run_tests || exit`, inside which bash would ignore the tests' failing commands.
    run_tests "${names[@]}"
    status=$?
    ((status == 0)) || exit "$status"
done
