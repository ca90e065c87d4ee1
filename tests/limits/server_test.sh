#!/usr/bin/env bash
# The limits that commands.md, operations.md, strategy.md and replays.md state. Those on a session's
# packets are in the tests of link/, net/ and lobby/, which can speak the wire.
# shellcheck source=tests/limits/capped.sh
source "$LOCKSTEP_SOURCE/tests/limits/capped.sh"

huge=(--game "$LOCKSTEP_BIN/../tests/limits/huge.so")

refused_at_start() {
    expect_refusal "$1" lockstepd --data data --listen 127.0.0.1:0 --http off "${@:2}" </dev/null
}

start_capped() {
    start_daemon "$@"
    capped --pid "$daemon"
}

# refused STATUS TEXT PATH [BODY [CURL OPTION]...]: and the daemon is none the worse.
refused() {
    local method=POST
    (($# > 3)) || method=GET
    [[ $(call $method "${@:3}") == "$1" ]] || fail "${3:0:40} did not give $1: $(head -c 2000 reply)"
    expect_text reply "$2"
    [[ $(call GET /healthz) == 200 ]]
}

test_the_settings() {
    refused_at_start "from 1 to 4000" --max-players 4001
    refused_at_start "from 1 to 128" --room-size 129
    refused_at_start "from 10 to 60" --tick-rate 61
    # shellcheck disable=SC2046
    refused_at_start "--game is given 17 times; use 1 to 16" $(repeat 17 ' --game build%d.so')
    for key in {1..16}; do lockstep ticket keygen "$key.key"; done >trusted 2>/dev/null
    refused_at_start "trusted:16: a server trusts at most 16 keys" --trusted-keys trusted
}

test_the_settings_file() {
    repeat 100000 [ >deep.json
    refused_at_start "nested deeper than the limit of 200" --config deep.json
    truncate --size 2G endless
    refused_at_start "endless: larger than the limit" --config endless
    refused_at_start "endless: larger than the limit" --trusted-keys endless
    refused_at_start "endless: larger than the limit" --http 127.0.0.1:0 --http-cert endless --http-key endless
    refused_at_start "/dev/zero: larger than the limit" --config /dev/zero
}

test_a_studios_content() {
    truncate --size $((64 << 20 | 1)) content
    refused_at_start "content: larger than the limit of 67108864 bytes" "${huge[@]}" --content content
}

test_what_a_game_writes() {
    start_capped "${huge[@]}" --snapshot-every 5
    local hook ended=0
    for hook in save persist; do
        open_room "{\"players\": [\"ann\"], \"seats\": 1, \"world\": \"$hook\", \"frames\": 20, \"save\": \"camp\"}"
        lockstep bots --light "${huge[@]}" "${tickets[@]}" >played 2>&1 &
        await room_ended $((++ended))
        api 200 GET "/v1/results/$room"
        expect_json reply ".[0].result | fromjson.fault | .hook == \"$hook\" and (.cause | contains(\"limit of 16 MiB\"))"
    done
    stop_daemon
}

test_a_request() {
    start_capped --world empty
    refused 431 "limit of 8192 bytes" "/v1/rooms?$(repeat 8192 a)"
    truncate --size $((1 << 20 | 1)) body
    refused 413 "limit of 1 MiB" /v1/rooms @body
    refused 413 "limit of 1 MiB" /v1/rooms @body --header 'Transfer-Encoding: chunked'
    repeat 1000000 [ >body
    refused 400 "nested deeper than the limit of 200" /v1/rooms @body
    refused 400 "from 1 to 200" '/v1/results?limit=201'
    stop_daemon
}

test_an_order() {
    start_capped --world empty
    refused 400 "use at most 128" /v1/rooms "{\"players\": [$(repeat 128 '"p%d",') \"last\"]}"
    refused 400 "from 1 to 128" /v1/rooms '{"players": ["ann"], "seats": 129}'
    refused 400 "the limit is 32" /v1/rooms "{\"players\": [\"$(repeat 33 a)\"]}"
    refused 400 "the limit is 16384" /v1/rooms "{\"players\": [\"ann\"], \"options\": \"$(repeat 16385 a)\"}"
    refused 400 "the limit is 1024" /v1/rooms "{\"players\": [\"ann\"], \"player_data\": {\"ann\": \"$(repeat 1025 a)\"}}"
    refused 400 "the limit is 1024" /v1/tickets "{\"player\": \"ann\", \"data\": \"$(repeat 1025 a)\"}"
    refused 400 "the limit is 63" /v1/tickets "{\"player\": \"ann\", \"world\": \"$(repeat 64 a)\"}"
    refused 400 "the limit is 32" /v1/tickets "{\"player\": \"ann\", \"party\": \"$(repeat 33 a)\", \"party_size\": 2}"
    echo "{\"command\": \"$(repeat 300000 'a ')\"}" >body
    refused 400 "use at most 1024 bytes" /v1/command @body
    stop_daemon
}

test_the_capacity_of_a_server() {
    start_capped --world arena --max-players 4000
    for _ in {1..32}; do
        [[ $(call POST /v1/rooms "{\"players\": [$(repeat 124 '"p%d",') \"last\"]}") == 201 ]]
    done
    refused 503 "full" /v1/rooms '{"players": ["ann"], "seats": 1}'
    stop_daemon
}

test_what_the_other_programs_read() {
    truncate --size 2G endless
    expect_refusal "endless: it is not a Lockstep replay" lockstep replay verify endless
    expect_refusal "endless: larger than the limit" lockstep tree show endless
    expect_refusal "endless: larger than the limit" lockstep sandbox --world empty endless
    expect_refusal "endless: larger than the limit" lockstep ticket sign --key endless --server 127.0.0.1:1 --server-key "$(repeat 64 1)" --player ann
    expect_refusal "the ticket is damaged" lockstep ticket inspect "lst2.$(repeat 100000 A)"
    start_capped --world empty
    expect_refusal "the line is too long" lockstep console --http "$http" --data data </dev/zero
    stop_daemon
}

test_a_line_on_the_daemons_console() {
    console=/dev/zero start_capped --world empty
    eventually test -s answers
    expect_text answers "the line is too long; use at most 1024 bytes"
    stop_daemon
}

run_tests "$@"
