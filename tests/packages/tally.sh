# shellcheck shell=bash
# The tests of the C# API, which run under both .NET and Mono. Before them, build csharp/ as the
# program $tally, which loads the native library $library.
# shellcheck disable=SC2154

# shellcheck source=tests/packages/common.sh
source "$LOCKSTEP_SOURCE/tests/packages/common.sh"

# shellcheck disable=SC2034
tally_sources=("$LOCKSTEP_SOURCE"/tests/packages/csharp/{Mistakes,Player,Program,Tally}.cs)

serve_tally() {
    printf cellar >level
    LOCKSTEP_ROOM_SIZE=2 start_daemon --game "$tally" --content level "${in_step[@]}" "$@"
}

# Leaves the last room's signed result in ./result.
read_result() {
    api 200 GET "/v1/results/$room"
    jq -r .result reply >result
}

# play ROLLBACK_FRAMES: both players of the last room, to the server's own end.
play() {
    expect_status 0 "$tally" play "$1" "${tickets[@]#--ticket=}"
    mv out players
    read_result
    expect_json players "length == 2 and all(.state == \"Ended\" and .room == \"$room\" and .frames == 240
        and .desyncs == 0 and .checksum == $(jq .checksum result) and .match == $(jq -c .result result))"
}

test_a_game_is_given_all_that_a_backend_and_its_players_say() {
    serve_tally
    open_room '{"players": ["ann", "bob"], "options": "雪", "player_data": {"bob": "décor"}, "save": "duo"}'
    play 0
    expect_json result '.[0] | (.checksum | startswith("c0ffee00")) and .ending == "finished"'
    expect_json players 'all(.match | .level == "cellar" and .options == "雪" and .earlier == 0)
        and all(.sent > 0 and .match.players[4 * .seat + 1:][:3] == [500 + .seat, .sent, 5 * .seat])'
    expect_json players 'all(.cues == .match.players[0] + .match.players[4] and .cue == "sound 足音" and .cue_frame > 200
        and .pose == "run 7" and .x > 0 and .ahead == 0 and (.drew_prediction | not))'
    expect_json players 'all(.steady > 0 and .garbage == 0)'

    expect_status 0 "$tally" watch "data/replays/$room.lsr"
    expect_json out ".[0] | .reached == 61 and .frames == 61 + 240 and .last == 240 and .diverged == 0 and .cues > 0
        and .room == \"$room\" and .checksum == $(jq .checksum result) and .match == $(jq -c .result result)"

    open_room '{"players": ["ann", "bob"], "save": "duo"}'
    api 200 GET "/v1/rooms/$room"
    call GET "/pages/rooms/$room/map" >/dev/null
    expect_text reply '"level":"cellar"'
    call GET "/pages/rooms/$room/view" >/dev/null
    expect_text reply '"seen_by":-1'
    api 200 DELETE "/v1/rooms/$room"
    read_result
    expect_json result '.[0].result.earlier == 1'
    stop_daemon
}

test_rollback_predicts_and_makes_no_garbage() {
    serve_tally
    open_room '{"players": ["ann", "bob"]}'
    play 8
    expect_json players 'all(.drew_prediction and .ahead > 0 and .rollbacks > 0 and .depth > 0 and .copies > 0)'
    expect_json players 'all(.stages[0] == .stages[1] + .stages[2] and .stages[1] == .match.players[0] + .match.players[4])'
    expect_json players 'all(.steady > 0 and .garbage == 0)'
    stop_daemon
}

test_the_bots_play_it_and_a_cheat_is_named_by_field() {
    serve_tally
    expect_bots_to_play "$tally"
    stop_daemon
}

test_its_commands_are_the_consoles_and_one_that_throws_only_fails() {
    printf '%s\n' 'use 1' 'bonus 3' 'b 4' 'bonus many' boom dump >script
    expect_status 1 lockstep sandbox --json --game "$tally" --players 2 script
    expect_json out '.[1:] | map(.ok) == [true, true, false, false, true] and .[1].seat == 1 and .[1].had == 3
        and .[2].error == "that is no number" and .[3].error == "the command blew up"
        and .[4].state.match.bonus == 7 and .[4].state.player[1].bytes == [0, 0]'
}

test_an_exception_fails_its_room_with_its_stack_in_the_log() {
    serve_tally --room-size 1
    api 400 POST /v1/rooms '{"players": ["ann", "bob"], "world": "nowhere"}'
    expect_text reply "there is no such world"
    open_room '{"players": ["ann", "bob"], "world": "fatal"}'
    expect_status 0 "$tally" play 0 "${tickets[@]#--ticket=}"
    read_result
    expect_json result '.[0] | .ending == "failed" and .fault.hook == "step" and .fault.frame == 20 and .result.frames == 19'
    events worker_output >output
    expect_text output "System.InvalidOperationException: the step blew up"
    expect_text output "at Tally.Step"
    # Of a game that prints too much, only this line is logged.
    expect_json output '.[-1].text | endswith("the step blew up")'

    expect_status 0 "$tally" mistakes "$udp" "data/replays/$room.lsr"
    local message
    for message in "give a ticket, or a server" "NUL character" "the level is broken" "not a Lockstep replay" \
        "Create gave null" "has 3 words, but the game takes 2" "has 2001 bytes" "from a callback" \
        "cannot be called from a hook" "tally uses globals" "the step blew up"; do
        expect_text out "$message"
    done
    stop_daemon
}

test_a_native_game_plays() {
    start_daemon --game "$native_coins" --room-size 1 --match-frames 30
    LD_LIBRARY_PATH=${native_coins%/*} expect_status 0 "$tally" native "$udp"
    expect_json out ".[0] | .checksum == \"$(last_checksum)\" and .match != 0"
    stop_daemon
}

test_a_worker_that_is_run_by_hand_says_what_it_is() {
    expect_status 2 "$tally" work
    expect_text err "give its path to --game"
}

test_a_missing_or_old_library_says_what_to_install() {
    cp -r "${tally%/*}" copy
    local copied=copy/${library#"${tally%/*}/"}
    echo 'int ls_client_open;' | cc -shared -xc - -o "$copied"
    expect_status 3 "copy/${tally##*/}" work
    expect_text err "is older than its C# code. The package Lockstep.Netcode has it"
    rm "$copied"
    expect_status 3 "copy/${tally##*/}" work
    expect_text err "is missing, or does not load. The package Lockstep.Netcode has it"
}

# expect_released_program COMMAND...: it is tests/kit/Play.cs, which uses the first binding.
expect_released_program() {
    start_daemon --game "$native_coins" --room-size 2 --match-frames 90 "${in_step[@]}"
    LD_LIBRARY_PATH=${native_coins%/*} expect_status 0 "$@" "$udp"
    expect_text err "game 'void' has no 'create'"
    expect_json out "all(.state == \"Ended\" and .frame == 90 and .checksum == \"$(last_checksum)\")"
    expect_json out 'map(.desyncs) == [1, 0] and .[0].rethrown == 1
        and (.[0].heard | contains("李雷;") and contains("hello;"))'
    stop_daemon
}
