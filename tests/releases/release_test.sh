#!/usr/bin/env bash
# A past release's programs and data, against today's server and library. tools/compatibility builds
# the release in $LOCKSTEP_RELEASE, and runs this. If a test fails, mend the program, not the test.
#
# Nothing of today's ever connects to the old server: that direction is not promised.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"

old=$LOCKSTEP_RELEASE/installed
old_arena=(--content "$old/share/lockstep/content" --world arena)
old_coins=(--game ./coins.so)
libraries=("$old/lib" "$(realpath "$LOCKSTEP_BIN/../client-sim")")

# serve LOCKSTEPD [FLAG]...: start_daemon for either release. Its flags are those of a script that
# was written against the first, so they must not follow start_daemon's.
serve() {
    : >log
    "$1" --data data --log json --listen 127.0.0.1:0 --http 127.0.0.1:0 --max-load 100 \
        --start-wait 1h --queue-wait 0 --silence 1h --grace 1h "${in_step[@]}" "${@:2}" \
        </dev/null >answers 2>>log &
    daemon=$!
    await listening
    read -r udp http < <(events listening | jq -r '"\(.udp) \(.http)"')
}

# start_old_bots NAME [FLAG]...: as start_bots.
start_old_bots() {
    PATH=$old/bin:$PATH start_bots "$@"
}

# request STATUS METHOD PATH [BODY]: as `api`, but the old server need not fit today's openapi.json.
request() {
    [[ $(call "${@:2}") == "$1" ]] || fail "$2 $3 did not give $1: $(head -c 2000 reply)"
}

# expect_kept FILE: ./reply has all the members of that earlier reply, with the same values.
expect_kept() {
    jq -es '.[1] * .[0] == .[1]' "$1" reply >/dev/null || fail "$(<"$1") has become $(<reply)"
}

# expect_cheat_named PATTERN: the referee caught only the cheat, in a field whose name matches.
expect_cheat_named() {
    events desync >desyncs
    expect_json desyncs "all(.player == \"cheat-1\") and
        any(.[0].fields[]; (.name | test(\"$1\")) and .client > .server)"
}

build_old_coins() {
    cc -shared -fPIC -I"$old/include" "$old/share/lockstep/example/coins.c" -o coins.so
}

# with_library FOLDER COMMAND...: it must succeed, and have loaded that folder's liblockstep.
with_library() {
    rm -f loaded.*
    expect_status 0 env LD_LIBRARY_PATH="$1:$PWD" LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded "${@:2}"
    grep -qF "calling init: $1/liblockstep.so" loaded.* || fail "$2 did not load the library in $1"
}

test_old_bots_play_the_built_in_game_and_their_cheat_is_named() {
    serve lockstepd "${old_arena[@]}" --room-size 4 --match-frames 75
    start_old_bots summary --count 4 --cheat 1
    await_bots summary
    expect_agreement summary
    expect_json summary '.[0] | .frames == 300 and .desyncs > 0 and .failed == 0'
    expect_cheat_named '^creature.[0-9]+..health$'
    expect_verified --snapshots
    stop_daemon
}

# share_a_room FLAG...: an old bot and a new one play a match on today's server.
share_a_room() {
    serve lockstepd "$@" --room-size 2 --match-frames 20
    start_old_bots old_bot --count 1
    start_bots new_bot --count 1
    await_bots old_bot
    await_bots new_bot
    expect_agreement old_bot new_bot
    stop_daemon
}

test_old_bots_play_the_shipped_worlds_and_old_content_that_is_laid_over_them() {
    share_a_room
    share_a_room --world arena
    share_a_room --world empty
    local own=(--content builtin --content "$LOCKSTEP_SOURCE/tests/formats/0.1.0/content")
    share_a_room "${own[@]}" --world crypt
    # A relay's replay names its content only by the hash.
    diff <("$old/bin/lockstep" check | tail -n 1) <(lockstep check | tail -n 1)
    diff <("$old/bin/lockstep" check "${own[@]}" | grep -o 'content [0-9a-f]*$') \
        <(lockstep check "${own[@]}" | grep -o 'content [0-9a-f]*$')
}

test_old_bots_are_told_why_they_cannot_play_the_hollow() {
    serve lockstepd --world hollow --room-size 1 --match-frames 20
    start_old_bots old_bot --count 1
    await_bots old_bot 1
    expect_text old_bot.err 'the server plays builtin with rules version 2'
    play --count 1
    expect_agreement summary
    stop_daemon
}

test_old_and_new_bots_share_a_room_of_the_old_example_game_on_a_lossy_link() {
    build_old_coins
    serve lockstepd "${old_coins[@]}" --tick-rate 60 --room-size 4 --match-frames 90
    start_old_bots old_bots "${old_coins[@]}" --count 2 --cheat 1 --loss 5 --delay 10
    start_bots new_bots "${old_coins[@]}" --count 2 --loss 5 --delay 10
    await_bots old_bots
    await_bots new_bots
    expect_agreement old_bots new_bots
    expect_cheat_named '^player.[0-9]+..score$'
    expect_verified "${old_coins[@]}" --snapshots
    expect_status 0 lockstep replay dump "${old_coins[@]}" "$replay"
    expect_text out "board.coin_x"
    stop_daemon
}

test_a_relay_outvotes_an_old_cheat() {
    build_old_coins
    serve lockstepd --game relay --tick-rate 60 --room-size 4
    start_old_bots old_bots "${old_coins[@]}" --count 3 --cheat 1
    start_bots new_bots "${old_coins[@]}" --count 1
    await desync
    await_frames 30
    console_says close .ok
    await_bots old_bots
    await_bots new_bots
    expect_agreement old_bots new_bots
    events desync >desyncs
    expect_json desyncs 'all(.player == "cheat-1")'
    expect_verified "${old_coins[@]}"
    stop_daemon
}

test_the_old_client_program_plays_with_its_own_library_and_with_todays() {
    build_old_coins
    cc -I"$old/include" "$old/share/lockstep/example/"{player,coins}.c -L"$old/lib" -llockstep -o player
    local library
    for library in "${libraries[@]}"; do
        serve lockstepd "${old_coins[@]}" --tick-rate 60 --room-size 1 --match-frames 30
        with_library "$library" ./player "$udp"
        await room_ended
        expect_text out "$(events room_ended |
            jq -r '"room \(.room) ended at frame 30 with checksum \(.checksum)"')"
        expect_no_desync
        stop_daemon
    done
}

test_the_old_csharp_binding_plays_with_its_own_library_and_with_todays() {
    has mcs mono
    build_old_coins
    mcs -out:play.exe "$old/share/lockstep/csharp/Lockstep.cs" "$LOCKSTEP_RELEASE/source/tests/kit/Play.cs"
    local library
    for library in "${libraries[@]}"; do
        serve lockstepd "${old_coins[@]}" --tick-rate 60 --room-size 2 --match-frames 90
        with_library "$library" mono play.exe "$udp"
        await room_ended
        expect_json out "all(.state == \"Ended\" and .frame == 90 and
            .checksum == $(events room_ended | jq .checksum))"
        # The first client cheats once, and sends a command.
        expect_json out 'map(.desyncs) == [1, 0] and (.[0].heard | contains("李雷;") and contains("hello;"))'
        stop_daemon
    done
}

# enter_save: an old bot plays in a new room of the save "camp". Sets room.
enter_save() {
    request 201 POST /v1/rooms '{"players": ["ann"], "seats": 1, "save": "camp"}'
    room=$(jq -r .room reply)
    start_old_bots camper --ticket "$(jq -r .tickets.ann reply)"
    eventually console_says 'show player' .ok
}

end_room() {
    request 200 DELETE "/v1/rooms/$room"
    await room_ended
}

test_the_old_servers_keys_tokens_save_result_and_replay_are_kept() {
    "$old/bin/lockstep" ticket keygen backend.key >trusted-keys
    local flags=("${old_arena[@]}" --guests off --trusted-keys trusted-keys)
    serve "$old/bin/lockstepd" "${flags[@]}"
    token=$(<data/admin.token)
    request 200 GET /v1/server
    jq '{public_key, server_key}' reply >keys
    enter_save
    console_says 'level 7' .ok
    eventually console_says 'show player' '.level == 7'
    end_room
    await_bots camper
    request 200 GET "/v1/results/$room"
    mv reply result
    cp "data/replays/$room.lsr" recorded.lsr
    stop_daemon

    serve lockstepd "${flags[@]}" --room-size 1
    request 200 GET /v1/server
    expect_kept keys
    request 200 GET "/v1/results/$room"
    expect_kept result
    request 200 GET "/v1/replays/$room"
    cmp reply recorded.lsr
    expect_status 0 lockstep replay verify --json --snapshots recorded.lsr
    expect_json out ".[0] | {frames, checksum} == $(jq -c '.result | fromjson | {frames, checksum}' result)"
    enter_save
    console_says 'show player' '.level == 7'
    end_room
    await_bots camper

    # The backend still signs its own tickets, with the old program and the key that it noted.
    start_old_bots signed --ticket "$("$old/bin/lockstep" ticket sign --key backend.key --player bob \
        --server "$udp" --server-key "$(jq -r .server_key keys)")"
    eventually room_is '.players[0].name == "bob" and .frame > 0'
    stop_daemon
}

test_a_match_that_the_old_server_was_killed_in_resumes_with_its_old_bots() {
    serve "$old/bin/lockstepd" "${old_arena[@]}"
    request 201 POST /v1/rooms '{"players": ["ann", "bob"]}'
    room=$(jq -r .room reply)
    start_old_bots summary --ticket "$(jq -r .tickets.ann reply)" --ticket "$(jq -r .tickets.bob reply)"
    eventually room_is '.frame >= 20'
    local seen
    seen=$(jq '.rooms[0].frame' reply)
    kill_daemon

    serve lockstepd "${old_arena[@]}" --listen "$udp"
    await room_resumed
    events room_resumed >resumed
    expect_json resumed ".[0] | .room == \"$room\" and .frame >= $seen"
    eventually room_is '.phase == "playing" and all(.players[]; .connected)'
    await_frames 30
    end_room
    await_bots summary
    expect_agreement summary
    expect_json summary '.[0] | .reconnects >= 2 and .desyncs == 0'
    expect_verified --snapshots
    stop_daemon
}

run_tests "$@"
