#!/usr/bin/env bash
# What tools/bench-fleet measures. Each scenario prints a line for each figure, and fails if a match
# did. PLAYERS sets how many play, in rooms of 10.
# shellcheck source=tools/fleet/soak.sh
source "$(dirname "$0")/soak.sh"
# shellcheck source=tools/fleet/local.sh
source "$(dirname "$0")/local.sh"

players=${PLAYERS:-1000}
flags=(--room-size 10 --world arena --max-players $((2 * players)) --queue-wait 0 --start-wait 1m)

figure() {
    printf '%-8s%-44s%s\n' "$scenario" "$1" "${*:2}"
}

now_ms() {
    echo $((${EPOCHREALTIME//[.,]/} / 1000))
}

sql() {
    psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$database_url" <<<"$1"
}

# count_events EVENT: in all the logs.
count_events() {
    cat ./*.log | grep -c "\"event\":\"$1\"" || true
}

# start_fleet FLAG...
start_fleet() {
    start_database
    local name
    for name in a b c; do
        start_member $name "$@"
    done
    sleep 6 # until a new member may take a room
}

# start_play NAME COUNT: that many bots queue there, and play for a few seconds.
start_play() {
    lockstep bots --server "${udp[$1]}" --count "$2" --light --json >bots.json 2>bots.err &
    bots=$!
    await says "$1" /v1/rooms ".rooms | length == $2 / 10 and all(.frame > 90)"
}

# close_rooms NAME [COUNT]: all, or the oldest.
close_rooms() {
    local rooms
    rooms=$(ask "$1" /v1/rooms | jq -r ".rooms[:${2:-null}] | map(.room) | join(\",\")")
    [[ -z $rooms ]] || ask "$1" "/v1/rooms/{$rooms}" --request DELETE --parallel --parallel-max 10 >/dev/null 2>&1
}

# verify_replays NAME [FLAG]...: of every result, from frame 0.
verify_replays() {
    local room
    for room in $(sql 'SELECT room FROM results'); do
        ask "$1" "/v1/replays/$room" >match.lsr || fail "room $room has no replay"
        lockstep replay verify "${@:2}" match.lsr >/dev/null || fail "the replay of room $room does not verify"
    done
}

# end_play COUNT NAME...: closes their rooms, and checks that all is as it should be.
end_play() {
    local name rooms=$(($1 / 10))
    for name in "${@:2}"; do
        close_rooms "$name"
    done
    wait "$bots" || fail "a bot failed"
    await says "$2" '/v1/results?limit=200' ".results | length == $rooms"
    verify_replays "$2"
    figure "results, all with a replay that verifies" "$rooms"
    figure "frames that a player was taken back" "$(jq '.rewound / .bots' bots.json)"
    figure "longest that a player stood still" "$(jq .longest_stall_ms bots.json) ms"
}

# start_soaks FLAG...: bots with bad links queue again and again, at each member.
start_soaks() {
    local name
    soaks=()
    for name in a b c; do
        lockstep bots --server "${udp[$name]}" --seed $((${#soaks[@]} + 1)) "$@" >/dev/null 2>"$name.soak" &
        soaks+=($!)
    done
}

# end_soaks [FLAG]...: waits for them, and judges the matches. A bot that was turned away from a
# queue had no match to fail. The flags are for verifying replays.
end_soaks() {
    local soak room results lost failed
    for soak in "${soaks[@]}"; do
        wait "$soak" || (($? == 1)) || fail "the bots crashed"
    done
    await says a /v1/members 'all(.members[]; .rooms == [])'
    sql "SELECT document::json->>'result' FROM results" >results.json
    for room in $(cat ./*.log | grep '"event":"room_started"' | jq -r .room); do
        grep -q "$room" results.json || fail "room $room has no result"
    done
    verify_replays a "$@"
    results=$(jq -s length results.json)
    failed=$(jq -s 'map(select(.ending == "failed" or .suspect or any(.players[]; .mismatches > 0))) | length' results.json)
    lost=$(cat ./*.soak | grep 'lockstep bots:' | grep -c ', in room ' || true)
    figure "results, all with a replay that verifies" "$results"
    figure "matches that failed, or blamed someone" "$failed"
    figure "players who were lost, or out of sync" "$lost"
    figure "players turned away from a queue" "$(($(cat ./*.soak | grep -c 'lockstep bots:' || true) - lost))"
    ((results > 0 && failed + lost + $(count_events desync) == 0)) || fail "a match went wrong"
}

bench_drain() {
    start_fleet "${flags[@]}"
    start_play a "$players"
    local began
    began=$(now_ms)
    kill -TERM "${pid[a]}"
    wait "${pid[a]}"
    figure "from SIGTERM to exit, with $((players / 10)) rooms" "$(($(now_ms) - began)) ms"
    sleep 2
    end_play "$players" b c
}

bench_roll() {
    local name
    start_fleet "${flags[@]}" --match-frames 450
    start_soaks --count 30 --light --soak 50s
    for name in a b c; do
        sleep 10
        kill -TERM "${pid[$name]}"
        wait "${pid[$name]}"
        rm -r "$name"
        restart_member "$name" "${flags[@]}" --match-frames 450
    done
    end_soaks
    figure "moves" "$(count_events room_moved)"
}

bench_kill() {
    start_fleet "${flags[@]}"
    start_play a "$players"
    ask a /v1/rooms >rooms.json
    kill_member a
    sleep 12
    figure "most frames that a room lost" "$(jq -s --slurpfile before rooms.json '
        ($before[0].rooms | map({(.room): .frame}) | add) as $had
        | map(select(.event == "room_resumed") | $had[.room] - .frame) | max' b.log c.log)"
    end_play "$players" b c
}

# Half of the matches end while it is stopped.
bench_outage() {
    start_fleet "${flags[@]}" --world empty
    start_play a 100
    stop_postgres
    sleep 30
    close_rooms a 5
    sleep 30
    start_postgres
    await grep -q database_back a.log
    end_play 100 a
}

# The two run side by side, so that whatever else the machine does falls on both alike.
bench_cost() {
    start_member lone "${flags[@]}"
    start_database
    start_member a "${flags[@]}"
    start_play lone $((players / 2))
    start_play a $((players / 2))
    local lone member
    frame_ns lone 30 >lone.ns &
    read -ra member < <(frame_ns a 30)
    await test -s lone.ns
    read -ra lone <lone.ns
    figure "a player's frame, on a lone daemon" "${lone[0]} ns, ${lone[1]} of them off the loop"
    figure "on a member" "${member[0]} ns, ${member[1]} of them off the loop"
    figure "the member, against the lone daemon" "$((100 * member[0] / lone[0]))%"
}

# The server's own figures have the children that have ended, such as autovacuum's.
database_cpu_us() {
    local ended
    ended=$(awk -v tick=$((1000000 / $(getconf CLK_TCK))) '{ print ($16 + $17) * tick }' "/proc/$postgres/stat")
    # shellcheck disable=SC2046
    echo $((ended + $(cpu_ns "$postgres" $(pgrep -P "$postgres")) / 1000))
}

wal_bytes() {
    sql "SELECT pg_current_wal_lsn() - '0/0'"
}

measure_play() {
    local seconds=24 wal rows syncs shipped cpu # two of each room's snapshots
    wal=$(wal_bytes) rows=$(sql 'SELECT count(*) FROM journals')
    syncs=$(metric a lockstep_syncs_total) shipped=$(metric a lockstep_shipped_bytes_total)
    cpu=$(database_cpu_us)
    sleep $seconds
    figure "  CPU" "$((($(database_cpu_us) - cpu) / seconds)) µs a second"
    figure "  transactions" "$((($(metric a lockstep_syncs_total) - syncs) * 60 / seconds)) a minute"
    figure "  journals" "$((($(metric a lockstep_shipped_bytes_total) - shipped) / seconds)) bytes a second"
    figure "  rows written" "$((($(sql 'SELECT count(*) FROM journals') - rows) / seconds)) a second"
    figure "  write-ahead log" "$((($(wal_bytes) - wal) / seconds)) bytes a second"
    figure "  connections" "$(sql "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'lockstep'")"
}

measure_ends() {
    local rooms=$((players / 10)) wal cpu
    wal=$(wal_bytes) cpu=$(database_cpu_us)
    close_rooms a
    figure "  a match's end" "$((($(database_cpu_us) - cpu) / rooms)) µs; $((($(wal_bytes) - wal) / rooms)) bytes of log"
    figure "  its replay" "$(sql "SELECT sum(length(bytes)) / $rooms FROM files WHERE name LIKE 'replays/%'") bytes," \
        "for $(ask a '/v1/results?limit=1' | jq '.results[0].frames') frames"
}

# results_sql COUNT: a minute apart, in two worlds, with a bot in each and three of 5,000 players.
results_sql() {
    local each="WITH RECURSIVE each (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM each WHERE i < $1)"
    local world="CASE WHEN i % 1000 = 0 THEN 'valley' ELSE 'arena' END"
    local ending="CASE WHEN i % 777 = 0 THEN 'failed' ELSE 'finished' END"
    echo "$each INSERT INTO results (room, document, stored_s, undelivered) SELECT 'r' || i,
        '{\"result\":\"{\\\"room\\\":\\\"r' || i || '\\\",\\\"result\\\":\\\"$(printf '%0700d' 0)\\\"}\"}', i * 60, 0 FROM each;"
    local player
    for player in "''" "'bot'" "'p' || (i % 1666)" "'q' || (i % 1667)" "'r' || (i % 1667)"; do
        echo "$each INSERT INTO result_index SELECT $player, $world, $ending, i * 60, i FROM each;"
    done
}

bench_load() {
    local stored
    for stored in 20000 200000; do
        start_database
        start_member a "${flags[@]}"
        sql "$(results_sql $stored) VACUUM ANALYZE; CHECKPOINT;"
        start_play a "$players"
        figure "the database, with $stored results:"
        measure_play
        measure_ends
        stop_all
    done
}

# search_time NAME: the slowest of the queries' medians.
search_time() {
    local query
    await says "$1" '/v1/results?player=p7' '.results | length == 50'
    for query in '' player=p7 player=nobody player=bot world=valley ending=failed 'player=bot&world=valley&ending=failed' \
        'player=bot&ending=closed' 'world=arena&until_s=600000' 'cursor=3000000-50000&limit=200' 'since_s=11999000'; do
        for _ in 1 2 3 4 5; do
            ask "$1" "/v1/results?$query" --output /dev/null --write-out '%{time_total}\n' || fail "?$query was refused"
        done | sort -n | sed -n 3p
    done | sort -n | awk 'END { printf "%.1f ms\n", $1 * 1000 }'
}

bench_search() {
    start_member lone
    results_sql 200000 | sqlite3 -bail lone/lockstep.db
    local slowest
    slowest=$(search_time lone)
    figure "slowest query of 200,000 results, SQLite" "$slowest"
    start_database
    start_member a
    sql "$(results_sql 200000) ANALYZE;"
    slowest=$(search_time a)
    figure "the same, PostgreSQL" "$slowest"
}

(($# > 0)) || set -- drain roll kill outage cost load search
for wanted; do
    IFS='=' read -r scenario argument <<<"$wanted"
    declare -F "bench_$scenario" >/dev/null || { echo "there is no scenario '$scenario'" >&2 && exit 2; }
    "bench_$scenario" "$argument"
    stop_all
done
