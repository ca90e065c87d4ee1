#!/usr/bin/env bash
# The HTTP API with no players. `api` checks every exchange against the OpenAPI file.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
export LOCKSTEP_WORLD=arena

described_routes() {
    jq -r '.paths | to_entries[] | "\(.value | keys[] | select(. != "parameters") | ascii_upcase) \(.key)"' \
        "$LOCKSTEP_SOURCE/configs/openapi.json" | sort
}

test_the_openapi_file_has_the_routes_of_the_table() {
    sed -n 's/^ *{"\([A-Z]*\)", "\([^"]*\)", LS_ACCESS.*/\1 \2/p' \
        "$LOCKSTEP_SOURCE/server/admin/routes.c" | sed 's/\*$/{player}/' | sort | diff - <(described_routes)
}

test_results_are_found_and_a_missing_one_says_why() {
    start_daemon --world empty
    local began first
    began=$(date +%s)
    open_room '{"players": ["ann", "Zoë & co"]}'
    first=$room
    api 404 GET "/v1/results/$room"
    expect_json reply '.[0].code == "no_result_yet"'
    api 404 GET /v1/replays/other
    expect_json reply '.[0].code == "unknown_room"'
    api 200 DELETE "/v1/rooms/$room"
    open_room '{"players": ["ann"], "world": "arena"}'
    api 200 DELETE "/v1/rooms/$room"

    api 200 GET '/v1/results?player=ann&limit=1&world='
    expect_json reply ".[0].results | map(.room) == [\"$room\"] and
        (.[0] | $began <= .started_s and .started_s <= .ended_s and .ended_s <= now + 1)"
    api 200 GET "/v1/results?player=ann&limit=1&cursor=$(jq -r .next reply)"
    expect_json reply ".[0] | .results[0].room == \"$first\" and .next == null"
    api 200 GET '/v1/results?player=Zo%C3%AB%20%26%20co&ending=closed&world=empty'
    expect_json reply '.[0].results | length == 1'
    api 200 GET "/v1/results?until_s=$began"
    expect_json reply '.[0].results == []'
    local query
    for query in limit=0 limit=201 ending=won cursor=5 since_s=yesterday "until_s=${began}000" player=%FF; do
        api 400 GET "/v1/results?$query"
        expect_text reply "${query%=*}"
    done
    api 200 GET /v1/members
    api 200 GET /v1/workers
    stop_daemon
}

test_calls_without_the_right_token_are_refused_and_counted() {
    LOCKSTEP_ADMIN_TOKEN=for-admins LOCKSTEP_BACKEND_TOKEN=for-backends start_daemon
    local method path token=for-admin calls=0
    while read -r method path; do
        api 401 "$method" "${path/\{*\}/r1}"
        calls=$((calls + 1))
    done < <(described_routes | grep /v1/)
    token=''
    api 401 GET /v1/rooms
    [[ $(call GET /v1/unknown) == 401 ]]
    api 200 GET /healthz
    token=for-backends
    api 201 POST /v1/rooms '{"players": ["ann"]}'
    api 403 POST /v1/command '{"command": "drain"}'
    token=for-admins
    api 200 POST /v1/command '{"command": "status"}'
    expect_json reply '.[0] | .rooms == 1 and (.draining | not)'
    metric_is 'lockstep_refusals_total{reason="http_token"}' ". == $calls + 3"
    [[ ! -e data/admin.token ]]
    stop_daemon
    ! grep -e for-admin -e for-backends log || fail "a token is logged"
}

test_a_ticket_for_a_room_needs_a_seat_in_it() {
    start_daemon
    open_room '{"players": ["ann", "bob"], "seats": 2}'
    api 201 POST /v1/tickets "{\"player\": \"ann\", \"room\": \"$room\"}"
    api 201 POST /v1/tickets "{\"player\": \"cy\", \"room\": \"$room\", \"role\": \"spectator\"}"
    api 409 POST /v1/tickets "{\"player\": \"cy\", \"room\": \"$room\"}"
    expect_text reply "no seat"
    api 200 POST /v1/command "{\"command\": \"kick bob\", \"room\": \"$room\"}"
    api 409 POST /v1/tickets "{\"player\": \"bob\", \"room\": \"$room\"}"
    stop_daemon
}

# bad PATH BODY TEXT
bad() {
    api 400 POST "$1" "$2"
    expect_text reply "$3"
}

test_a_bad_request_is_told_what_is_wrong_and_changes_nothing() {
    start_daemon
    bad /v1/rooms '' "empty"
    bad /v1/rooms '{"players": ["ann"' "in the body"
    bad /v1/rooms '["ann"]' "JSON object"
    bad /v1/rooms '{"player": ["ann"]}' "players"
    bad /v1/rooms '{"players": []}' "name at least one"
    bad /v1/rooms '{"players": ["ann", "ann"], "frames": -1}' "'ann' is there twice"
    expect_text reply "frames"
    bad /v1/rooms '{"players": ["a\u001b[2J"]}' "has the control character U+001B, at byte 2"
    bad /v1/rooms '{"players": [""]}' "players: '' is empty"
    bad /v1/rooms "$(jq -cn '{players: ["x" * 33]}')" "too long: 33 bytes of UTF-8, and the limit is 32"
    bad /v1/rooms "$(jq -cn '{players: [range(129) | tostring]}')" "128"
    bad /v1/rooms '{"players": ["ann"], "seed": 1.5}' "seed"
    bad /v1/rooms '{"players": ["ann"], "world": "atlantis", "save": "s"}' "atlantis"
    bad /v1/tickets '{"player": "ann", "role": "spectator"}' "needs a room"
    bad /v1/tickets '{"player": "ann", "world": "atlantis"}' "atlantis"
    bad /v1/tickets '{"player": "ann", "party": "us", "party_size": 5}' "party_size"
    bad /v1/command '{"command": "sia 5"}' "no room is open"
    api 404 POST /v1/tickets '{"player": "ann", "room": "r1"}'
    api 404 POST /v1/command '{"command": "pause", "room": "r1"}'
    api 404 DELETE /v1/rooms/r1
    api 404 GET /v1/results/r1
    api 404 GET /v1/replays/r1
    api 404 GET /v1/replays/..%2Fadmin.token
    [[ $(call PUT /v1/rooms '' --dump-header head) == 405 ]]
    expect_text head "GET, POST"
    api 200 GET /v1/rooms
    expect_json reply '.[0].rooms == []'
    open_room '{"players": ["ann"], "save": "s"}'
    stop_daemon
}

test_a_body_is_utf8_and_names_are_kept_as_they_came() {
    start_daemon
    local bom encoding
    for bom in '' $'\xef\xbb\xbf'; do
        [[ $(call POST /v1/rooms "$bom"'{"players": ["Ωмега", "René"]}') == 201 ]]
        expect_json reply '.[0].tickets | keys == ["René", "Ωмега"]'
    done
    for encoding in GB18030 ISO-8859-1 UTF-16 UTF-16LE; do
        iconv -f UTF-8 -t "$encoding" <<<'{"player": "René"}' >body
        [[ $(call POST /v1/tickets @body) == 400 ]]
        expect_text reply UTF-8
    done
    stop_daemon
}

test_a_room_is_made_inspected_and_closed() {
    start_daemon --max-players 4 --advertise play.example.com:7000
    open_room '{"players": ["小明", "<b>\"x"], "seed": "18446744073709551615", "frames": 99}'
    api 200 GET /v1/server
    lockstep ticket inspect --json --trust "$(jq -r .public_key reply)" "${tickets[0]#*=}" >claims
    expect_json claims ".[0] | .player == \"小明\" and .room == \"$room\" and
        .server == \"play.example.com:7000\" and .server_key == $(jq .server_key reply)"
    api 200 GET "/v1/rooms/$room"
    expect_json reply '.[0] | .phase == "waiting" and .seed == "18446744073709551615" and
        .match_frames == 99 and [.players[].name] == ["小明", "<b>\"x"]'
    api 503 POST /v1/rooms '{"players": ["a", "b", "c"]}'
    api 404 GET "/v1/results/$room"
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    api 404 GET "/v1/rooms/$room"
    api 200 GET "/v1/results/$room"
    events command >commands
    expect_json commands ".[0] | .room == \"$room\" and (.source | startswith(\"http 127.0.0.1:\"))"
    api 201 POST /v1/rooms '{"players": ["a", "b", "c"]}' --header 'Transfer-Encoding: chunked' \
        --header 'Expect: 100-continue'
    stop_daemon
}

test_a_repeated_order_gets_the_first_answer_even_after_a_crash() {
    start_daemon
    api 201 POST /v1/rooms '{"players": ["ann"], "idempotency_key": "match 1"}'
    mv reply first
    kill_daemon
    start_daemon
    api 201 POST /v1/rooms '{ "players" : [ "ann" ] }' --header 'Idempotency-Key: match 1'
    cmp first reply
    api 409 POST /v1/rooms '{"players": ["bob"], "idempotency_key": "match 1"}'
    api 200 GET /v1/rooms
    expect_json reply "[.[0].rooms[].room] == [$(jq .room first)]"
    stop_daemon
}

test_commands_act_on_the_chosen_room() {
    start_daemon
    open_room '{"players": ["ann", "bob"]}'
    console_says 'use 1' ".room == \"$room\" and .seat == 1"
    open_room '{"players": ["cy", "dee"]}'
    console_says 'kick 0' '.error | contains("2 rooms are open")'
    console_says "use $room 3" '.error | contains("no player in seat 3")'
    api 200 POST /v1/command "{\"command\": \"kick DEE\", \"room\": \"$room\"}"
    console_says players '[.players[] | select(.state == "barred").name] == ["dee"]'
    console_says "players $room" '[.players[].name] == ["cy", "dee"]'
    stop_daemon
}

test_a_drain_refuses_new_rooms_and_at_its_limit_closes_the_old() {
    start_daemon --drain-limit 0
    open_room '{"players": ["ann"]}'
    stop_daemon TERM
    await room_ended
    start_daemon
    open_room '{"players": ["ann"]}'
    kill -TERM "$daemon"
    await draining
    api 503 POST /v1/rooms '{"players": ["bob"]}'
    api 503 POST /v1/tickets '{"player": "bob"}'
    api 200 GET /healthz
    stop_daemon TERM
    start_daemon
    await room_resumed
    stop_daemon
}

test_prometheus_accepts_the_metrics() {
    has promtool
    start_daemon
    open_room '{"players": ["ann"]}'
    metric_is lockstep_rooms '. == 1'
    eventually metric_is lockstep_tick_lateness_seconds_count '. > 0'
    promtool check metrics <reply
    stop_daemon
}

run_tests "$@"
