#!/usr/bin/env bash
# What outlives the daemon: matches, replays and saves.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
export LOCKSTEP_WORLD=arena

# Each room's replay verifies to its last frame, on the checksum that the bots ended on.
expect_whole_matches() {
    local frames replay
    while read -r frames replay; do
        lockstep replay verify --json "$replay" >verified
        expect_json verified ".[0] | .ok and .frames == $frames and
            .checksum == $(tail -1 played | jq ".checksums[\"$(basename "$replay" .lsr)\"]")"
    done < <(events room_ended | jq -r '"\(.frames) \(.replay)"')
    expect_json played 'last | .finished == .bots and .desyncs == 0'
    [[ -z $(ls data/journals) ]] || fail "journals are left: $(ls data/journals)"
}

test_matches_go_on_after_a_kill_and_after_an_interrupt() {
    start_daemon --room-size 2
    lockstep bots --json --server "$udp" --count 4 >played &
    local bots=$!
    eventually console_says rooms '[.rooms[] | select(.frame >= 10)] | length == 2'
    jq '.rooms | map({(.room): .frame}) | add' reply >seen
    kill_daemon

    start_daemon --listen "$udp"
    await room_resumed 2
    events room_resumed >resumed
    expect_json resumed "$(<seen) as \$seen | all(.frame >= \$seen[.room])"
    eventually metric_is lockstep_players '. == 4'
    stop_daemon

    start_daemon --listen "$udp"
    await room_resumed 2
    eventually console_says rooms 'all(.rooms[]; .phase == "playing" and all(.players[]; .connected))'
    local room
    for room in $(jq -r 'keys[]' seen); do
        api 200 DELETE "/v1/rooms/$room"
    done
    wait "$bots"
    await room_ended 2
    expect_whole_matches
    stop_daemon
}

test_many_rooms_share_one_write_and_a_kill_loses_no_frame_of_any() {
    start_daemon --room-size 1 --world empty
    lockstep bots --json --server "$udp" --count 40 >played &
    local bots=$! room
    eventually console_says rooms '[.rooms[] | select(.frame >= 10)] | length == 40'
    kill_with_frames_in_the_log

    start_daemon --listen "$udp"
    [[ $(events frames_lost) == "" ]]
    eventually console_says rooms '[.rooms[] | select(.phase == "playing")] | length == 40'
    for room in $(jq -r '.rooms[].room' reply); do
        call DELETE "/v1/rooms/$room" >/dev/null
    done
    wait "$bots"
    expect_json played 'last | .finished == 40 and .desyncs == 0 and .rewound == 0'
    stop_daemon
    [[ ! -e data/journals.wal ]]
}

test_a_paused_room_stands_still_through_a_restart() {
    start_daemon --room-size 1
    lockstep bots --server "$udp" --count 1 >played &
    await player_joined
    console_says pause .ok
    console_says rooms '.rooms[0].phase == "paused"'
    local frame
    frame=$(jq '.rooms[0].frame' reply)
    eventually metric_is lockstep_tick_lateness_seconds_count ". > $frame + 10"
    stop_daemon
    start_daemon --listen "$udp"
    console_says rooms ".rooms[0] | .phase == \"paused\" and .frame == $frame"
    console_says resume .ok
    eventually console_says rooms ".rooms[0].frame > $frame"
    stop_daemon
}

test_a_resumed_room_admits_its_players_though_their_tickets_have_expired() {
    start_daemon --guests off --ticket-life 1s
    open_room '{"players": ["ann"], "frames": 10}'
    kill_daemon
    eventually ticket_has_expired "${tickets[0]#*=}"
    start_daemon --guests off --listen "$udp"
    lockstep bots --json "${tickets[@]}" >played
    await room_ended
    expect_whole_matches
    stop_daemon
}

ticket_has_expired() {
    lockstep ticket inspect "$1" | grep "has expired"
}

test_a_room_that_keeps_crashing_the_daemon_is_set_aside_alone() {
    local game=$LOCKSTEP_BIN/../tests/system/fatal.so bystander attempt
    ulimit -c 0
    export LOCKSTEP_ROOMS_PER_WORKER=0
    start_daemon --game "$game"
    open_room '{"players": ["bob"], "seed": 1}'
    bystander=$room
    open_room '{"players": ["ann"], "seed": 13}'
    for attempt in 0 1 2; do
        ((attempt == 0)) || start_daemon --game "$game" --listen "$udp"
        lockstep bots --game "$game" "${tickets[@]}" >played 2>&1 &
        ! wait "$daemon" 2>/dev/null || fail "the daemon outlived attempt $attempt"
        end_own_jobs
        wait 2>/dev/null
    done
    start_daemon --game "$game"
    await room_set_aside
    console_says rooms "[.rooms[].room] == [\"$bystander\"]"
    lockstep replay info "data/set-aside/$room.lsj" >described
    stop_daemon
}

test_another_games_match_is_left_for_that_game() {
    start_daemon
    open_room '{"players": ["ann"]}'
    stop_daemon
    start_daemon --game relay
    await resume_failed
    stop_daemon
    start_daemon
    await room_resumed
    stop_daemon
}

test_a_match_goes_on_with_a_full_disk_and_is_filed_when_that_mends() {
    start_daemon --snapshot-every 1
    open_room '{"players": ["ann", "bob"], "frames": 60}'
    # The limit is on the log too, which the journal soon outgrows.
    prlimit --pid "$daemon" --fsize="$(($(stat -c %s log) + 4000)):"
    lockstep bots --json "${tickets[@]}" >played
    metric_is lockstep_journal_errors_total '. > 0'
    await room_unrecorded
    prlimit --pid "$daemon" --fsize=unlimited:
    await room_ended
    expect_whole_matches
    stop_daemon
}

# play_save: has ann enter a room of the save "farm".
play_save() {
    open_room '{"players": ["ann"], "save": "farm"}'
    lockstep bots "${tickets[@]}" >played &
    await player_joined
}

test_a_save_has_one_room_at_a_time_and_outlives_restarts() {
    start_daemon --world empty
    play_save
    console_says 'level 7' .ok
    eventually console_says 'show player' '.level == 7'
    kill_daemon

    start_daemon --world empty --listen "$udp"
    api 409 POST /v1/rooms '{"players": ["bob"], "save": "farm"}'
    expect_text reply "$room"
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    kill_daemon

    start_daemon --world empty
    play_save
    console_says 'show player' '.level == 7'
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    lockstep replay verify "data/replays/$room.lsr" >verified
    stop_daemon
}

run_tests "$@"
