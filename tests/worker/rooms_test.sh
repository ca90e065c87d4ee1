#!/usr/bin/env bash
# The real daemon with a troubled game in its workers.
# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"
built=$LOCKSTEP_BIN/../tests/worker
game=(--game "$built/troubled.so")
export LOCKSTEP_TICK_RATE=60
ulimit -c 0

# open_and_play NAME WORLD [JSON MEMBERS [FLAG]...]: a room of one bot, whose id goes to rooms[NAME].
declare -A rooms
open_and_play() {
    open_room "{\"players\": [\"$1\"], \"world\": \"$2\"${3:+, $3}}"
    rooms[$1]=$room
    start_bots "$1" "${game[@]}" "${tickets[@]}" "${@:4}"
}

# has_reached NAME FRAME
has_reached() {
    call GET "/v1/rooms/${rooms[$1]}" >/dev/null
    expect_json reply ".[0].frame >= $2"
}

worker_of() {
    events worker_assigned | jq -s --arg room "${rooms[$1]}" 'map(select(.room == $room))[-1].pid'
}

has_workers() {
    (($(pgrep -c -P "$daemon") == $1))
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [RSD]* ]]
}

# expect_result NAME FILTER: waits for the room's signed result, of which the jq filter is true.
expect_result() {
    eventually api 200 GET "/v1/results/${rooms[$1]}"
    expect_json reply ".[0].result | fromjson | $2"
}

# expect_untroubled NAME [FILTER]: closes the room, whose bot ends on its checksum.
expect_untroubled() {
    api 200 DELETE "/v1/rooms/${rooms[$1]}"
    await_bots "$1"
    expect_result "$1" ".ending == \"closed\" and (.suspect | not) and
        .checksum == $(jq '.checksums[]' "$1") and (${2:-true})"
}

test_a_game_that_fails_ends_its_own_room_alone() {
    local trouble cause number=0
    start_daemon "${game[@]}" --step-limit 2s --worker-memory 200 --rooms-per-worker 8
    open_and_play bystander calm
    while IFS='|' read -r trouble cause; do
        number=$((number + 1))
        open_and_play "victim$number" "$trouble"
        await_bots "victim$number"
        expect_result "victim$number" ".ending == \"failed\" and .result.frame == .frames and
            (.fault.cause | test(\"$cause\")) and .frames == 19"
    done <<'END'
crash=20|died of SIGSEGV
exit=20|exited with status 3
hang=20|did not answer within 2 s
babble=20|wrote nonsense
scribble=20|died of SIGSEGV
END
    events game_fault >faults
    expect_json faults ".[0] | {room, hook, frame, cause} ==
        {room: \"${rooms[victim1]}\", hook: \"step\", frame: 20, cause: \"died of SIGSEGV\"}"
    events worker_lost >lost
    expect_json lost ".[0].room == \"${rooms[bystander]}\""
    expect_text log 'about to crash \u001b[2J'
    expect_status 1 lockstep replay verify "${game[@]}" "data/replays/${rooms[victim1]}.lsr"
    expect_text err 'SIGSEGV'
    expect_untroubled bystander '.players[0].reconnects == 0'
    metric_is lockstep_rooms_failed_total '. == 5'
    eventually metric_is lockstep_workers '. == 0'
    stop_daemon
}

test_a_worker_that_leaks_meets_its_limit() {
    start_daemon "${game[@]}" --worker-memory 200
    open_room '{"players": ["ann"], "world": "leak=1"}'
    lockstep bots "${game[@]}" "${tickets[@]}" --seconds 2 >played 2>&1 &
    await game_fault
    expect_text log 'passed the limit of 200 MB of memory'
    stop_daemon
}

test_a_hung_room_holds_up_neither_other_rooms_nor_the_api_nor_a_signal() {
    start_daemon "${game[@]}" --step-limit 0
    open_and_play bystander calm
    open_and_play victim hang=5
    eventually has_reached victim 4
    call GET "/pages/rooms/${rooms[victim]}/view" "" --output view >asked &
    has_reached bystander 0
    eventually has_reached bystander "$(($(jq .frame reply) + 120))"
    api 200 GET /healthz
    api 201 POST /v1/tickets '{"player": "cy", "world": "calm"}'
    api 200 GET "/v1/rooms/${rooms[victim]}"
    expect_json reply '.[0] | .frame == 4 and .players[0].connected and .players[0].reconnects == 0'
    local worker
    worker=$(worker_of victim)
    stop_daemon
    eventually has_ended "$worker"
}

test_workers_die_with_the_daemon_and_come_second_to_it() {
    start_daemon --game "$built/troubled-program" --step-limit 0
    open_and_play ann hang=5
    eventually has_reached ann 4
    local worker
    worker=$(worker_of ann)
    (($(ps -o ni= -p "$worker") > $(ps -o ni= -p "$daemon"))) || fail "the worker is no nicer"
    find "/proc/$worker/fd" -type l -printf '%l\n' >open
    [[ $(<open) != *socket* && $(<open) != *"$PWD"* ]] || fail "it holds: $(cat open)"
    kill_daemon
    eventually has_ended "$worker"
}

test_a_killed_worker_is_replaced_by_the_build_that_the_room_had() {
    cp "$built/troubled.so" game.so
    start_daemon --game ./game.so
    open_and_play ann calm
    eventually has_reached ann 300
    cat "$built/troubled-2.so" >game.so
    console_says reload '.rules == 2'
    kill -KILL "$(worker_of ann)"
    await game_fault
    console_says 'gold please' .ok
    eventually console_says show '.stride == 1 and .gold == 1'
    console_says 'gold now' '.error == "now"'

    open_and_play bob calm '"frames": 10' --game "$built/troubled-2.so"
    expect_result bob '.rules == 2 and .result.stride == 2'
    expect_untroubled ann '.rules == 1 and .players[0].reconnects == 0'
    lockstep replay verify "${game[@]}" "data/replays/${rooms[ann]}.lsr" >verified
    stop_daemon
}

test_each_client_and_each_order_gets_a_build_that_it_can_play() {
    local old=$built/troubled.so new=$built/troubled-2.so
    start_daemon --game "$old" --game "$new" --room-size 2 --match-frames 20
    start_bots first --game "$old" --count 1
    eventually metric_is lockstep_queue_players '. == 1'
    play --game "$new" --count 2
    play --game "$old" --count 1
    await_bots first
    api 200 GET /v1/server
    expect_json reply '.[0] | .rules == 2 and .builds == [2, 1]'
    open_and_play ann calm '"rules": 1'
    expect_result ann '.rules == 1 and .result.stride == 1'
    api 400 POST /v1/rooms '{"players": ["bob"], "rules": 3}'
    expect_text reply 'no build of troubled plays by rules version 3; the server has 2, 1'
    stop_daemon
}

test_what_is_no_build_stops_the_start() {
    local flags text
    printf '#!/bin/sh\nexec sleep 600\n' >silent
    chmod +x silent
    while IFS='|' read -r flags text; do
        # shellcheck disable=SC2086
        expect_status 1 lockstepd --data data --listen 127.0.0.1:0 --http off $flags
        expect_text err "$text"
    done <<END
--game /bin/false|/bin/false: it is no game: as a worker it exited with status 1
--game ./silent --step-limit 1s|./silent: it is no game: as a worker it did not answer within 1 s
${game[*]} --world refuse=1|no such world
${game[*]} --game $built/troubled-changed.so|another build has rules version 1 too
${game[*]} ${coins[*]}|a server has one game
--game $built/troubled-program --rooms-per-worker 0|needs a shared library
END
}

test_a_refused_world_is_told_to_the_backend_and_leaves_nothing() {
    start_daemon "${game[@]}"
    api 400 POST /v1/rooms '{"players": ["ann"], "world": "refuse=1", "save": "farm"}'
    expect_text reply 'no such world'
    api 400 POST /v1/tickets '{"player": "ann", "world": "refuse=1"}'
    expect_text reply 'no such world'
    eventually test -z "$(ls data/journals)"
    open_room '{"players": ["ann"], "save": "farm"}'
    stop_daemon
}

test_rooms_share_workers_as_told_unless_the_game_uses_globals() {
    local build share count i
    while read -r build share count; do
        rm -rf data
        start_daemon --game "$built/$build" --rooms-per-worker "$share"
        for i in 1 2 3 4 5; do
            open_room "{\"players\": [\"p$i\"]}"
        done
        metric_is lockstep_workers ". == $count"
        stop_daemon
    done <<'END'
troubled.so 1 5
troubled.so 2 3
troubled.so 0 0
troubled-globals.so 2 5
troubled-globals.so 0 5
END
}

test_a_cheat_is_named_and_barred_in_a_game_that_uses_globals() {
    game=(--game "$built/troubled-globals.so")
    start_daemon "${game[@]}" --room-size 2 --strikes 1 --checksum-every 5 --match-frames 600
    start_bots summary "${game[@]}" --count 2 --cheat 1
    await player_removed
    events desync >desyncs
    expect_json desyncs 'map([.player, .fields]) ==
        [["cheat-1", [{name: "match.gold", server: 0, client: 9999}]]]'
    stop_daemon
}

test_a_faulty_game_is_blamed_and_its_reports_are_thinned() {
    start_daemon "${game[@]}" --strikes 1 --checksum-every 2
    open_and_play ann random=1
    await determinism_suspect
    events determinism_suspect >suspect
    expect_json suspect '.[0] | .frame == 2 and .fields[0].name == "match.bells"'
    eventually expect_json "data/replays/${rooms[ann]}.desync.jsonl" 'length >= 30'
    (($(events desync | wc -l) < 25)) || fail "every report was logged"
    api 200 DELETE "/v1/rooms/${rooms[ann]}"
    expect_result ann '.suspect and .players[0].state != "barred"'
    stop_daemon
}

test_a_changed_build_resumes_nothing_and_the_right_one_still_does() {
    start_daemon "${game[@]}"
    open_and_play ann calm
    eventually has_reached ann 60
    kill_daemon
    cp "data/journals/${rooms[ann]}.lsj" journal

    start_daemon --game "$built/troubled-changed.so" --listen "$udp"
    await resume_failed
    expect_text log 'this is another build'
    stop_daemon
    cmp journal "data/journals/${rooms[ann]}.lsj"

    start_daemon "${game[@]}" --listen "$udp"
    await room_resumed
    eventually has_reached ann 200
    expect_untroubled ann
    stop_daemon
}

test_the_same_build_resumes_a_match_that_its_save_cannot_keep() {
    start_daemon "${game[@]}" --snapshot-every 100
    open_and_play ann forget=1
    eventually has_reached ann 400
    kill_daemon
    start_daemon "${game[@]}" --listen "$udp"
    await room_resumed
    await determinism_suspect
    api 200 DELETE "/v1/rooms/${rooms[ann]}"
    expect_result ann '.suspect and .frames >= 400'
    stop_daemon
}

test_what_a_game_gets_wrong_spoils_no_result_and_verify_finds_it() {
    start_daemon "${game[@]}"
    open_and_play ann badjson=1,stale=1 '"frames": 20'
    expect_result ann '.result == "{\"a\":"'
    expect_text log 'its result is no JSON'
    expect_status 1 lockstep replay verify "${game[@]}" --snapshots=5 "data/replays/${rooms[ann]}.lsr"
    expect_text err 'load leaves something of the match before it'
    stop_daemon
}

test_a_room_waits_out_a_shortage_of_descriptors() {
    start_daemon "${game[@]}"
    open_and_play ann calm
    eventually has_reached ann 10
    local limit
    limit=$(prlimit --pid "$daemon" --nofile --output SOFT --noheadings)
    prlimit --pid "$daemon" --nofile=8:
    kill -KILL "$(worker_of ann)"
    await worker_not_started
    prlimit --pid "$daemon" --nofile="$((limit)):"
    await worker_assigned 2
    expect_untroubled ann
    stop_daemon
}

test_a_create_that_hangs_holds_up_no_other_request_and_leaves_no_room() {
    start_daemon "${game[@]}" --load-limit 0
    local hanging='"world": "load=600000"'
    call POST /v1/tickets "{\"player\": \"ann\", $hanging}" --output ticket >/dev/null &
    call GET '/pages/map?world=load=600000' '' --output map >/dev/null &
    call POST /v1/rooms "{\"players\": [\"ann\"], $hanging}" --output order >/dev/null &
    eventually has_workers 3
    api 201 POST /v1/tickets '{"player": "bob", "world": "calm"}'
    [[ $(call GET /pages/desyncs) == 200 ]]
    stop_daemon
    [[ -z $(ls data/journals) ]] || fail "the order's journal is left"
}

test_a_restart_answers_while_its_slow_rooms_load() {
    local i
    start_daemon "${game[@]}"
    for i in 1 2 3; do
        open_and_play "p$i" load=1500
        eventually has_reached "p$i" 1
    done
    kill_daemon

    start_daemon "${game[@]}" --listen "$udp" --world load=600000 --load-limit 0
    api 200 GET /healthz
    api 200 GET /v1/rooms
    expect_json reply '.[0].rooms | length == 3'
    await room_resumed 3
    eventually metric_is lockstep_players '. == 3'
    for i in 1 2 3; do
        expect_untroubled "p$i"
    done
    stop_daemon
}

test_a_burst_of_orders_stops_at_the_load_that_its_rooms_would_make() {
    local opened=0 limit=$((6 * $(nproc)))
    # Each room would take 12% of a core, though none has a player yet.
    start_daemon "${game[@]}" --world cost=2000 --max-load 70
    while [[ $(call POST /v1/rooms '{"players": ["ann"]}') == 201 ]]; do
        ((++opened <= limit)) || fail "$opened rooms were opened"
    done
    expect_text reply 'too busy'
    await overloaded
    ((opened >= 2)) || fail "only $opened rooms were opened"
    metric_is lockstep_overloaded '. == 1'

    start_bots waiting "${game[@]}" --count 4
    eventually metric_is lockstep_queue_players '. == 4'
    api 200 GET /v1/rooms
    for room in $(jq -r '.rooms[].room' reply); do
        api 200 DELETE "/v1/rooms/$room"
    done
    await relieved
    await room_started
    stop_daemon
}

test_what_a_game_prints_is_logged_at_a_limited_rate() {
    start_daemon "${game[@]}"
    open_and_play ann chatter=1 '"frames": 60'
    await room_ended
    stop_daemon
    events worker_output >printed
    expect_json printed "all(.text == \"chatter\" and .room == \"${rooms[ann]}\") and
        length < 3000 and length + (map(.skipped) | add) == 6000"
}

test_the_pages_draw_a_game_in_workers_and_outlive_its_faults() {
    start_daemon "${game[@]}"
    open_and_play ann calm '"frames": 30'
    open_and_play bob badview=1
    await room_ended
    [[ $(call GET "/pages/replays/${rooms[ann]}/views?frame=20") == 200 ]]
    expect_json reply '.[0].views[0].view.frame == 20'
    [[ $(call GET "/pages/rooms/${rooms[bob]}/view") == 503 ]]
    expect_text reply 'view died of SIGSEGV'
    expect_untroubled bob
    [[ $(call GET "/pages/replays/${rooms[bob]}/views") == 422 ]]
    expect_text reply 'view died of SIGSEGV'
    stop_daemon
}

run_tests "$@"
