#!/usr/bin/env bash
# tests/formats/record.sh RELEASE: has the programs in build/ write a sample of each stored format
# into that release's folder, beside its settings.json and content/. Never for a past release.
LOCKSTEP_SOURCE=$(realpath "$(dirname "$0")/../..")
LOCKSTEP_BIN=$LOCKSTEP_SOURCE/build/tools
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
# shellcheck source=tools/postgres.sh
source "$LOCKSTEP_SOURCE/tools/postgres.sh"
sample=$LOCKSTEP_SOURCE/tests/formats/${1:?name the release}

player_is() {
    call POST /v1/command '{"command": "show player"}' >/dev/null
    jq -e "$1" reply >/dev/null
}

# It leaves a replay, a desync report, a signed result and a save.
play_a_match() {
    open_room '{"players": ["ann", "李雷"], "save": "camp", "frames": 120, "options": "by night",
        "player_data": {"ann": "a lantern"}}'
    lockstep bots --cheat 1 "${tickets[@]}" >played &
    await player_joined 2
    eventually player_is .ok
    console_says "level 5" .ok
    console_says "give 3 2" .ok
    console_says "quest 41 complete" .ok
    await room_ended
    api 200 GET "/v1/results/$room"
    mv reply result.json
}

# It leaves a journal, whose player has a ticket signed by the backend's own key.
interrupt_a_match() {
    open_room '{"players": ["bob"], "seats": 1, "frames": 75}'
    lockstep ticket sign --key backend.key --server "$udp" --room "$room" --player bob --life 10s \
        --data "a spade" --server-key "$(events listening | jq -r .server_key)" >bob.ticket
    lockstep bots --ticket "$(<bob.ticket)" >played &
    await player_joined 3
    eventually player_is .ok
    console_says "ci 7" .ok
    console_says "sia 5" '.rows[0].id == 7'
    stop_daemon
}

# It leaves a fleet's database, with all that the data folder has.
dump_a_fleet() {
    trap 'remove_postgres; end_own_jobs' EXIT
    create_postgres -c fsync=off
    LOCKSTEP_DATABASE_URL=$database_url lockstep import --data data >imported
    pg_dump --no-owner --format custom --file fleet.dump "$database_url"
}

# It leaves a write-ahead log, and one of the journals that lack its frames.
crash_a_busy_daemon() {
    start_daemon --game relay --room-size 1
    lockstep bots --server "$udp" --count 32 --light >played &
    await player_joined 32
    kill_with_frames_in_the_log
    local journals=(data/journals/*.lsj)
    mkdir -p "$sample/crashed"
    rm -rf "${sample:?}/crashed/data"
    cp --parents data/journals.wal "${journals[0]}" "$sample/crashed"
}

record() {
    cp -r "$sample"/{settings.json,content} .
    lockstep ticket keygen backend.key >trusted-keys
    start_daemon --config settings.json
    play_a_match
    interrupt_a_match
    dump_a_fleet
    rm -rf data/lock "$sample/data"
    cp -r data fleet.dump backend.key trusted-keys bob.ticket result.json "$sample"
}

run_tests record crash_a_busy_daemon
