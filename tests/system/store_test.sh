#!/usr/bin/env bash
# What the data folder holds of large games, and what happens when it is taken away.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
export LOCKSTEP_WORLD=arena
large=(--game "$LOCKSTEP_BIN/../tests/system/large.so")

# holds FOLDER COUNT
holds() {
    [[ $(find "$1" -type f | wc -l) == "$2" ]] || fail "$1 has not $2 files: $(ls "$1")"
}

takes_under_20_mib() {
    (($(du -sk data | cut -f1) < 20 * 1024)) || fail "too much is stored: $(du -ak data)"
}

# result_is ROOM FILTER
result_is() {
    api 200 GET "/v1/results/$1"
    expect_json reply ".[0].result | fromjson | $2"
}

# Sixty snapshots, which are 30 MiB even when compressed.
test_a_large_state_takes_little_disk_running_and_ended() {
    start_daemon "${large[@]}" --tick-rate 60 --snapshot-every 3
    open_room '{"players": ["ann"], "seats": 1}'
    lockstep bots "${large[@]}" "${tickets[@]}" >played 2>&1 &
    eventually console_says rooms '.rooms[0].frame >= 180'
    stop_daemon
    takes_under_20_mib

    start_daemon "${large[@]}"
    await room_resumed
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    takes_under_20_mib
    lockstep replay verify "${large[@]}" "data/replays/$room.lsr" >verified
    result_is "$room" '.replay_whole and .frames >= 180'
    stop_daemon
}

test_a_small_game_has_a_snapshot_of_every_frame_if_asked() {
    start_daemon --tick-rate 60 --snapshot-every 1 --game "$LOCKSTEP_BIN/../tests/system/fatal.so"
    open_room '{"players": ["ann"], "seats": 1, "seed": 1, "frames": 90}'
    lockstep bots --game "$LOCKSTEP_BIN/../tests/system/fatal.so" "${tickets[@]}" >played
    await room_ended
    lockstep replay info --json "data/replays/$room.lsr" >described
    expect_json described '.[0].snapshots == 90'
    stop_daemon
}

test_twelve_rooms_share_50_mb_of_content_and_all_have_replays() {
    truncate --size 50000000 map
    start_daemon "${large[@]}" --content map
    local player rooms=()
    for player in {a..l}; do
        open_room "{\"players\": [\"$player\"]}"
        rooms+=("$room")
    done
    holds data/journal-content 1
    (($(du -sk data/journals | cut -f1) < 1024))
    for room in "${rooms[@]}"; do
        console_says "close $room" .ok
    done
    await room_ended 12
    events room_ended >ended
    expect_json ended 'all(.recorded)'
    stop_daemon
    rm -r data/journal-content
    lockstep replay verify "${large[@]}" "data/replays/$room.lsr" >verified
}

test_content_stays_for_its_rooms_through_a_reload_and_a_restart_and_then_goes() {
    echo first >map
    start_daemon "${large[@]}" --content map
    open_room '{"players": ["ann"]}'
    echo second >map
    kill -HUP "$daemon"
    await reloaded
    holds data/journal-content 2
    kill_daemon

    start_daemon "${large[@]}" --content map
    await room_resumed
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    eventually holds data/journal-content 1
    cmp map data/journal-content/*
    result_is "$room" .replay_whole
    stop_daemon
}

test_a_journal_opens_where_it_lies_and_says_what_it_lacks() {
    start_daemon
    open_room '{"players": ["ann"], "seats": 1}'
    lockstep bots "${tickets[@]}" >played 2>&1 &
    eventually console_says rooms '.rooms[0].frame >= 20'
    stop_daemon
    local command content
    mkdir data/set-aside
    cp "data/journals/$room.lsj" data/set-aside
    for command in info verify dump export; do
        expect_status 0 lockstep replay "$command" "data/journals/$room.lsj"
        (cd data/set-aside && lockstep replay "$command" "$room.lsj") >out
    done

    content=$(basename data/journal-content/*)
    echo damage >>"data/journal-content/$content"
    expect_status 1 lockstep replay verify "data/journals/$room.lsj"
    expect_text err "its hash is not its name"
    rm "data/journal-content/$content"
    expect_status 1 lockstep replay verify "data/journals/$room.lsj"
    expect_text err "needs its content, data/journals/../journal-content/$content: No such file"
}

health_is() {
    [[ $(call GET /healthz) == "$1" ]]
}

test_a_deleted_data_folder_is_reported_and_its_match_has_a_result() {
    start_daemon
    token=$(<data/admin.token)
    open_room '{"players": ["ann"], "seats": 1}'
    lockstep bots "${tickets[@]}" >played &
    local bots=$!
    await player_joined
    metric_is lockstep_data_folder_lost '. == 0'
    mv data gone # all at once, which `rm -r` is not
    rm -r gone
    await data_folder_lost
    api 503 GET /healthz
    expect_text reply "the data folder was deleted"
    metric_is lockstep_data_folder_lost '. == 1'

    api 200 DELETE "/v1/rooms/$room"
    wait "$bots"
    await room_ended
    result_is "$room" '.frames > 0 and .replay_sha256 == null'
    stop_daemon
    [[ ! -e data ]]
}

test_the_watchdog_is_still_fed_without_the_data_folder() {
    has python3
    python3 -uc 'import socket
notify = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
notify.bind("notify")
while True: print(notify.recv(99).decode())' >>told &
    eventually test -S notify
    NOTIFY_SOCKET=$PWD/notify WATCHDOG_USEC=200000 start_daemon
    rm -r data
    await data_folder_lost
    : >told
    eventually awk '/WATCHDOG=1/ { fed++ } END { exit fed < 3 }' told
    stop_daemon
}

fingerprint() {
    find data -printf '%p %i %s %T@\n' | sort
}

test_nothing_is_written_to_a_folder_that_takes_its_place() {
    start_daemon --replay-megabytes 1
    token=$(<data/admin.token)
    open_room '{"players": ["ann"]}'
    mv data moved
    cp -a moved data
    fingerprint >before
    eventually health_is 503
    api 200 DELETE "/v1/rooms/$room"
    await room_ended
    open_room '{"players": ["bob"]}'
    stop_daemon
    fingerprint | diff before -

    rm -r data
    mv moved data
    start_daemon
    await room_resumed
    holds data/replays 1
    api 200 GET /healthz
    stop_daemon
}

run_tests "$@"
