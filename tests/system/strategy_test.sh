#!/usr/bin/env bash
# The strategy example, and what a backend can say to it.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

skirmish=(--game "$LOCKSTEP_BIN/example/skirmish.so")

# field FRAME NAME: its value in $replay.
field() {
    lockstep replay dump "${skirmish[@]}" --frame "$1" --json "$replay" | jq -c ".state.$2"
}

test_teams_armies_and_orders_outlast_a_kill() {
    start_daemon "${skirmish[@]}" --tick-rate 60
    open_room '{"players": ["ann", "bob"], "seats": 3, "options": "4 7 7", "player_data": {"ann": "0 0 300", "bob": "9"}}'
    api 201 POST /v1/tickets "{\"player\": \"cat\", \"room\": \"$room\", \"data\": \"0 5\"}"
    start_bots army "${skirmish[@]}" "${tickets[@]}" "--ticket=$(jq -r .ticket reply)" --loss 3 --delay 50
    await player_joined 3
    kill_daemon
    start_daemon "${skirmish[@]}" --listen "$udp"
    await_bots army
    expect_agreement army
    expect_no_desync
    expect_verified "${skirmish[@]}"

    api 200 GET "/v1/results/$room"
    expect_text reply 'winning_team\":4'
    lockstep replay info --json "$replay" >described
    expect_json described '.[0] | .options == "4 7 7" and .input_words == 2 and .format == 2'
    lockstep replay export "$replay" >frames
    expect_json frames '[.[].events[] | select(.kind == "player_data") | [.seat, .data]] | sort ==
        [[0, "0 0 300"], [1, "9"], [2, "0 5"]]'
    expect_json frames 'any(.[].events[]; (.hex | length) == 2 * 604) and (last.inputs | length) == 6'
}

test_a_cheat_is_named_and_a_bot_comes_back_with_no_state() {
    start_daemon "${skirmish[@]}" --tick-rate 60 --room-size 2 --silence 500ms
    start_bots army "${skirmish[@]}" --count 2 --cheat 1 --drop 1 --away 1500ms --rollback
    await player_left
    eventually room_is '.players | all(.state == "playing") and any(.reconnects > 0)'
    await desync
    console_says close .ok
    await_bots army
    expect_agreement army
    events desync >desyncs
    expect_json desyncs 'all(.player == "cheat-1") and any(.[0].fields[]; .name | test("^unit.*health$"))'
}

test_a_relay_carries_it_too() {
    start_daemon --game relay --tick-rate 60 --room-size 2 --match-frames 60
    play "${skirmish[@]}" --count 2
    expect_agreement summary
    expect_verified "${skirmish[@]}"
    [[ $(field 60 'player[0].orders') -gt 0 ]]
}

test_what_is_past_a_limit_is_refused_by_name() {
    start_daemon "${skirmish[@]}"
    api 400 POST /v1/rooms "$(jq -cn '{players: ["ann"], options: ("é" * 8193)}')"
    expect_text reply "options is too long: 16386 bytes of UTF-8, and the limit is 16384"
    api 400 POST /v1/rooms "$(jq -cn '{players: ["ann"], player_data: {ann: ("x" * 1025)}}')"
    expect_text reply "player_data of 'ann' is too long: 1025 bytes of UTF-8, and the limit is 1024"
    api 400 POST /v1/tickets "$(jq -cn '{player: "ann", data: ("x" * 1025)}')"
    expect_text reply "data is too long: 1025 bytes of UTF-8, and the limit is 1024"
    api 400 POST /v1/rooms '{"players": ["ann"], "player_data": {"anne": "1"}}'
    expect_text reply "player_data of 'anne': that is none of the players"
    api 400 POST /v1/rooms '{"players": ["ann"], "options": {"teams": [0]}}'
    expect_text reply "options must be a string"
    api 400 POST /v1/rooms '{"players": ["ann"], "options": "red"}'
    expect_text reply "must be each seat's team"
    stop_daemon
}

test_the_largest_order_is_taken_and_is_its_keys_alone() {
    start_daemon --game relay
    jq -cn '[range(128) | "p\(.)"] as $names | {players: $names, idempotency_key: "k",
        options: ("\u0001" * 16384), player_data: ($names | map({(.): ("\u0001" * 1024)}) | add)}' >order
    [[ $(call POST /v1/rooms @order) == 201 && $(call POST /v1/rooms @order) == 201 ]]
    jq -c '.player_data.p127 = "other"' order >changed
    [[ $(call POST /v1/rooms @changed) == 409 ]]
    stop_daemon
}

run_tests "$@"
