#!/usr/bin/env bash
# The npm package, in projects outside the checkout.
# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"
# shellcheck source=tests/packages/common.sh
source "$LOCKSTEP_SOURCE/tests/packages/common.sh"

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
package=$(echo "$packages"/lockstep-netcode-*.tgz)
project=$root/project example=$root/example
install_project "$js/tests/project" "$project" "$package" || exit
install_project "$js/example" "$example" "$package" || exit
tally=$project/program.js

serve_tally() {
    [[ -f level ]] || printf cellar >level
    serve --game "$tally" --content level "${in_step[@]}" "$@"
}

read_result() {
    eventually api 200 GET "/v1/results/$room"
    jq -r .result reply >result
}

# play [OPTIONS]: both players of the last room, with those options of `connect`, into ./players.
play() {
    local ticket players=()
    for ticket in "${tickets[@]#--ticket=}"; do
        players+=("$(jq -c --arg ticket "$ticket" --arg server "$websocket" '{$ticket, $server} + . | map_values(values)' <<<"${1:-{\}}")")
    done
    "$tally" play "${players[@]}" >players
}

# Both players have ended on the server's own state.
expect_servers_end() {
    read_result
    expect_json players "length == 2 and all(.state == \"ended\" and .room == \"$room\" and .frame == 240 and .alive == 0
        and .checksum == $(jq .checksum result) and .match == $(jq -c .result result))"
}

test_the_guide_leads_from_an_empty_folder_to_a_refereed_match() {
    export npm_config_prefer_offline=true npm_config_audit=false
    follow typescript.md 1
    block typescript.md ts 1 >race.ts
    block typescript.md ts 2 >main.ts
    (($(cat ./*.ts | wc -l) < 60)) || fail "the guide's program has 60 lines or more"
    follow typescript.md 2
    [[ $(grep -c "with checksum $(last_checksum)" printed) == 2 ]] || fail "they printed: $(cat printed)"
    expect_json log 'any(.event == "desync" and (.fields[0].name | test("^runner\\[.\\]\\.metres$")))'
    follow typescript.md 3
    expect_text printed "checksum $(last_checksum)"
    [[ -z $(block typescript.md sh 4) ]] || fail "the guide has commands that were not followed"
    stop_daemon
}

test_the_download_is_small_and_has_its_licences() {
    local file bytes=0 library
    tar -xf "$package"
    for file in package/dist/*.js; do
        bytes=$((bytes + $(gzip -c "$file" | wc -c)))
    done
    echo "The package's scripts are $bytes bytes, gzipped."
    ((bytes <= 250000)) || fail "that is beyond 250 KB"
    expect_text package/LICENSE "MIT License"
    for library in libsodium libzstd xxhash wasi-libc; do
        expect_text package/THIRD-PARTY-NOTICES.md "## $library"
    done
}

test_the_golden_replays_verify_in_webassembly() {
    cd "$LOCKSTEP_SOURCE/tests/golden" || return
    node --no-warnings --experimental-wasi-unstable-preview1 "$js/tests/verify.js" \
        "$js_work/verify.wasm" ./*.lsr | diff checksums.txt -
}

test_a_game_is_given_all_that_a_backend_and_its_players_say() {
    serve_tally
    open_room '{"players": ["ann", "bob"], "options": "雪", "player_data": {"bob": "décor"}, "save": "duo"}'
    play
    expect_servers_end
    expect_json result '.[0] | (.checksum | startswith("c0ffee00")) and .ending == "finished"
        and (.result | .level.name == "cellar" and .options == "雪" and .earlier == 0)'
    expect_json players 'all(.frames == 240 and .desyncs == 0
        and .match.players[4 * .seat + 1:][:3] == [500 + .seat, 2000, 5 * .seat])'
    expect_json players 'all(.cues == .match.players[0] + .match.players[4] and .cue == "sound 足音" and .ahead == 0
        and (.pose | .x > 0 and .y == -1.5 and .animation == "run" and .animationFrame == 7) and (.drewAhead | not))'

    expect_status 0 "$tally" watch "data/replays/$room.lsr"
    expect_json out ".[0] | .reached == 61 and .frames == 61 + 240 and .lastFrame == 240 and .divergedFrame == 0
        and .cues > 0 and .alive == 0 and .room == \"$room\" and .checksum == $(jq .checksum result)
        and .match == $(jq -c .result result)"

    open_room '{"players": ["ann", "bob"], "save": "duo"}'
    call GET "/pages/rooms/$room/map" >/dev/null
    expect_text reply '"level":"cellar"'
    call GET "/pages/rooms/$room/view" >/dev/null
    expect_text reply '"seen_by":-1'
    api 200 DELETE "/v1/rooms/$room"
    read_result
    expect_json result '.[0].result.earlier == 1'
    stop_daemon
}

test_rollback_runs_ahead_and_settles_every_cue() {
    serve_tally
    open_room '{"players": ["ann", "bob"]}'
    play '{"rollbackFrames": 8}'
    expect_servers_end
    expect_json players 'all(.desyncs == 0 and .drewAhead and .ahead > 0 and .rollbacks > 0 and .depth > 0 and .copies > 0)'
    expect_json players 'all(.stages.predicted == .stages.confirmed + .stages.cancelled
        and .stages.confirmed == .match.players[0] + .match.players[4])'
    stop_daemon
}

test_megabytes_come_over_tls_and_a_cheat_is_repaired() {
    make_pair tls
    { printf cellar && head -c 3000000 /dev/urandom && seq 100000; } >level
    serve_tally --websocket-cert tls.crt --websocket-key tls.key
    open_room '{"players": ["ann", "bob"]}'
    NODE_EXTRA_CA_CERTS=tls.crt websocket=wss://$websocket/any/path play '{"cheat": true}'
    expect_servers_end
    expect_json players "all(.desyncs >= 1 and .match.level.size == $(wc -c <level))"
    stop_daemon
}

test_a_ticket_alone_finds_the_same_port_and_outlives_a_crash() {
    serve_tally
    stop_daemon
    local flags=(--websocket "$websocket" --advertise "$websocket")
    serve_tally "${flags[@]}"
    open_room '{"players": ["ann", "bob"]}'
    play '{"server": null, "lingerAt": 60}' &
    local player=$!
    eventually metric_is lockstep_frames_total '. > 20'
    metric_is lockstep_websockets '. == 2'
    kill_daemon
    serve_tally "${flags[@]}"
    wait $player
    expect_servers_end
    expect_json players 'all(.reconnects > 0 and .epoch > 0 and .desyncs == 0)'
    stop_daemon
}

test_players_follow_their_match_to_another_member_of_a_fleet() {
    serve_tally
    stop_daemon # it has found a free port
    start_database
    local game=(--game "$tally" --content "$PWD/level" "${in_step[@]}")
    start_member b "${game[@]}" --websocket "$websocket" --websocket-url "ws://$websocket/b"
    start_member a "${game[@]}" --websocket 127.0.0.1:0
    eventually at a knows_of 2
    at a open_room '{"players": ["ann", "bob"]}'
    websocket=$(at a events listening | jq -r .websocket) play '{"lingerAt": 60}' &
    local player=$!
    eventually holds a '.frame > 30'
    at a stop_daemon TERM
    wait $player
    at b read_result
    expect_json players "all(.state == \"ended\" and .epoch > 0 and .checksum == $(jq .checksum b/result))"
}

test_a_refusal_has_its_reason() {
    serve_tally --guests off
    expect_status 0 "$tally" play "{\"server\": \"$websocket\"}" \
        "{\"server\": \"$websocket\", \"serverKey\": \"$(printf '1%.0s' {1..64})\"}"
    expect_json out 'all(.state == "failed") and (.[0].message | test("ticket")) and (.[1].message | test("wrong server"))'
    stop_daemon
}

test_the_bots_play_it_and_a_cheat_is_named_by_field() {
    serve_tally --rooms-per-worker 4
    expect_bots_to_play "$tally"
    stop_daemon
}

test_its_commands_are_the_consoles() {
    printf '%s\n' 'use 1' 'bonus 3' 'b 4' 'bonus many' dump >script
    expect_status 1 lockstep sandbox --json --game "$tally" --players 2 script
    expect_json out '.[1:] | map(.ok) == [true, true, false, true] and .[1].seat == 1 and .[1].had == 3
        and .[2].error == "that is no number" and .[3].state.match.bonus == 7 and .[3].state.player[1].bytes == [0, 0]'
    expect_status 0 lockstep sandbox --game "$tally" <<<greet
    expect_text out hello
}

test_an_exception_fails_its_room_with_its_stack_in_the_log() {
    serve_tally
    api 400 POST /v1/rooms '{"players": ["ann", "bob"], "world": "nowhere"}'
    expect_text reply "there is no such world"
    open_room '{"players": ["ann", "bob"], "world": "fatal"}'
    play
    read_result
    expect_json result '.[0] | .ending == "failed" and .fault.hook == "step" and .fault.frame == 20 and .result.frames == 19'
    events worker_output >output
    expect_text output "Error: the step blew up"
    expect_text output "at Object.step "
    expect_text output "at Object.create "
    expect_status 0 node "$project/mistakes.js" "data/replays/$room.lsr"
    stop_daemon
}

test_a_fraction_or_a_hang_is_named() {
    echo 'step 30' >script
    echo dump >>script
    expect_status 1 lockstep sandbox --game "$tally" --world fraction --players 2 script
    expect_text err "player[1].x is 0.5, but the schema says int"

    serve_tally --step-limit 5s
    open_room '{"players": ["ann", "bob"], "world": "endless"}'
    play &
    await game_fault
    expect_json log 'any(.event == "game_fault" and .hook == "step" and .frame == 20)'
    api 200 DELETE "/v1/rooms/$room"
    wait $!
    stop_daemon
}

# meet_in_chromium QUERY [freeze]: a browser and a bot over UDP start a match of coins.
meet_in_chromium() {
    serve_pages "$project"
    node "$js/tests/chromium.js" coins "$pages?server=$websocket&$1" "${@:2}" >status &
    browser=$!
    eventually metric_is lockstep_queue_players '. == 1'
    lockstep bots --game "$native_coins" --server "$udp" --count 1 >/dev/null &
    bot=$!
}

expect_one_checksum() {
    wait "$bot"
    wait "$browser"
    expect_json status ".[0] | .state == \"ended\" and .desyncs == 0 and .checksum == \"$(last_checksum)\""
    expect_status 0 lockstep replay verify --game "$project/coins_referee.js" data/replays/*.lsr
    stop_daemon
}

# The room waits for every input, so it ends only if the tab goes on.
test_a_hidden_tab_keeps_up_without_animation_frames() {
    serve --game "$native_coins" --room-size 2 --tick-rate 60 --match-frames 180 "${in_step[@]}"
    meet_in_chromium hide=30
    expect_one_checksum
}

test_a_frozen_tab_catches_up() {
    serve --game "$native_coins" --room-size 2 --tick-rate 60 --silence 2s
    meet_in_chromium name=雪 freeze
    eventually test -f caught-up
    await player_left
    api 200 DELETE "/v1/rooms/$(events room_started | jq -r .room)"
    expect_one_checksum
}

test_two_tabs_play_the_example_and_its_referee_names_a_cheat() {
    serve --game "$example/puck.js" --room-size 2 --late repeat --strikes 0
    serve_pages "$example"
    node "$js/tests/chromium.js" puck "$pages?server=$websocket" >out &
    local browser=$!
    await desync
    touch judged
    wait "$browser"
    expect_json out '.[0].honest == "agrees"'
    expect_json log 'any(.event == "desync" and any(.fields[]; .name | test("^skater\\[.\\]\\.score$")))'
    stop_daemon
}

test_the_examples_computer_plays_a_match_to_its_end() {
    printf '%s\n' 'use 0' leave 'use 1' leave 'step 20000' dump >script
    expect_status 0 lockstep sandbox --json --game "$example/puck.js" --players 2 script
    expect_json out '[.[-1].state.skater[].score] | max == 5 and min > 0'
}

run_tests "$@"
