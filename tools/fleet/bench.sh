#!/usr/bin/env bash
# What tools/bench-fleet measures. Each scenario prints a line for each figure, and fails if a match
# did. PLAYERS sets how many play, in rooms of 10.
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

metric() {
    ask "$1" /metrics | awk -v name="$2" '$1 == name { print $2 }'
}

start_fleet() {
    start_database
    local name
    for name in a b c; do
        start_member $name "${flags[@]}" "$@"
    done
    sleep 6 # until a new member may take a room
}

# start_play COUNT: that many bots queue at a, and play for a few seconds.
start_play() {
    lockstep bots --server "${udp[a]}" --count "$1" --light --json >bots.json &
    bots=$!
    await says a /v1/rooms ".rooms | length == $1 / 10 and all(.frame > 90)"
}

# end_play COUNT NAME...: closes their rooms, and checks that all is as it should be.
end_play() {
    local name room rooms=$(($1 / 10))
    for name in "${@:2}"; do
        room=$(ask "$name" /v1/rooms | jq -r '.rooms | map(.room) | join(",")')
        [[ -z $room ]] || ask "$name" "/v1/rooms/{$room}" --request DELETE --parallel --parallel-max 10 >/dev/null 2>&1
    done
    wait "$bots"
    await says "$2" '/v1/results?limit=200' ".results | length == $rooms"
    ask "$2" '/v1/results?limit=200' >results.json
    for room in $(jq -r '.results[].room' results.json); do
        ask "$2" "/v1/replays/$room" >match.lsr
        lockstep replay verify match.lsr >/dev/null
    done
    figure "results, all with a replay that verifies" "$rooms"
    figure "frames that a player ran, and then lost" "$(jq '.rewound / .bots' bots.json)"
    figure "longest that a player stood still" "$(jq .longest_stall_ms bots.json) ms"
}

bench_drain() {
    start_fleet
    start_play "$players"
    local began
    began=$(now_ms)
    kill -TERM "${pid[a]}"
    wait "${pid[a]}"
    figure "from SIGTERM to exit, with $((players / 10)) rooms" "$(($(now_ms) - began)) ms"
    sleep 2
    end_play "$players" b c
}

# Bots queue again and again at all three, with bad links, while each is replaced in turn. A soak
# bot that finds its queue draining counts as failed, so it is the matches that are judged.
bench_roll() {
    local name soaks=()
    start_fleet --match-frames 450
    for name in a b c; do
        lockstep bots --server "${udp[$name]}" --count 30 --light --soak 50s >/dev/null 2>"$name.soak" &
        soaks+=($!)
    done
    for name in a b c; do
        sleep 10
        kill -TERM "${pid[$name]}"
        wait "${pid[$name]}"
        cat "$name.log" >>replaced.logs
        rm -r "$name"
        start_member "$name" "${flags[@]}" --match-frames 450 --listen "${udp[$name]}"
    done
    wait "${soaks[@]}" || true
    await says a /v1/members 'all(.members[]; .rooms == [])'
    local started results lost
    started=$(cat ./*.log replaced.logs | grep -c '"room_started"')
    results=$(sql 'SELECT count(*) FROM results WHERE (document::json->>$$result$$)::json->>$$frames$$ <> $$0$$')
    lost=$(cat ./*.soak | grep 'lockstep bots:' | grep -vc 'is draining' || true)
    figure "matches started; with a result" "$started; $results"
    figure "moves" "$(grep -c '"room_moved"' replaced.logs)"
    figure "players who failed in a match" "$lost"
    ((started == results && lost == 0)) || { grep 'lockstep bots:' ./*.soak | grep -v 'is draining' && return 1; }
}

bench_kill() {
    start_fleet
    start_play "$players"
    kill_member a
    sleep 12
    end_play "$players" b c
}

# Half of the matches end while it is stopped.
bench_outage() {
    start_fleet --world empty
    start_play 100
    stop_postgres
    sleep 30
    local room
    for room in $(ask a /v1/rooms | jq -r '.rooms[:5][].room'); do
        ask a "/v1/rooms/$room" --request DELETE >/dev/null
    done
    sleep 30
    start_postgres
    await grep -q database_back a.log
    end_play 100 a
}

# cpu_ns PID...: of all their threads.
cpu_ns() {
    local id
    for id; do cat /proc/"$id"/task/*/schedstat 2>/dev/null || true; done | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

database_counts() {
    # shellcheck disable=SC2046
    echo "$(cpu_ns "$postgres" $(pgrep -P "$postgres"))" \
        "$(sql "SELECT pg_current_wal_lsn() - '0/0', (SELECT count(*) FROM journals)" | tr '|' ' ')" \
        "$(metric a lockstep_syncs_total) $(metric a lockstep_shipped_bytes_total)"
}

daemon_counts() {
    echo "$(cpu_ns "${pid[a]}") $(cut -d' ' -f1 "/proc/${pid[a]}/schedstat") $(metric a lockstep_inputs_total)"
}

# Sets ns_a_frame over the next 20 s, and ns_off_loop to the thread pool's part, which varies far less.
measure_daemon() {
    local first last
    read -ra first < <(daemon_counts)
    sleep 20
    read -ra last < <(daemon_counts)
    ns_a_frame=$(((last[0] - first[0]) / (last[2] - first[2])))
    ns_off_loop=$((ns_a_frame - (last[1] - first[1]) / (last[2] - first[2])))
}

measure_database() {
    local before after
    read -ra before < <(database_counts)
    measure_daemon
    read -ra after < <(database_counts)
    figure "  database CPU" "$(((after[0] - before[0]) / 20000)) µs a second"
    figure "  transactions; rows written" "$(((after[3] - before[3]) / 20)); $(((after[2] - before[2]) / 20)) a second"
    figure "  journal; write-ahead log" "$(((after[4] - before[4]) / 20)); $(((after[1] - before[1]) / 20)) bytes a second"
    figure "  connections" "$(sql "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'lockstep'")"
}

# results_sql COUNT: a minute apart, in two worlds, with a bot in each and three of 5,000 players.
results_sql() {
    local each="WITH RECURSIVE each (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM each WHERE i < $1)"
    local world="CASE WHEN i % 1000 = 0 THEN 'valley' ELSE 'arena' END"
    local ending="CASE WHEN i % 777 = 0 THEN 'failed' ELSE 'finished' END"
    echo "$each INSERT INTO results (room, document, stored_s, undelivered) SELECT 'r' || i,
        '{\"result\":\"{\\\"room\\\":\\\"r' || i || '\\\",\\\"result\\\":\\\"$(printf '%0700d' 0)\\\"}\"}', i * 60, 0 FROM each;"
    local player
    for player in "''" "'bot'" "'p' || i % 1666" "'q' || i % 1667" "'r' || i % 1667"; do
        echo "$each INSERT INTO result_index SELECT $player, $world, $ending, i * 60, i FROM each;"
    done
}

bench_cost() {
    start_member a "${flags[@]}"
    start_play "$players"
    measure_daemon
    local alone=$ns_a_frame stored
    figure "a player's frame, on a lone daemon" "$alone ns, $ns_off_loop of them off the loop"
    for stored in 20000 200000; do
        stop_all
        start_database
        start_member a "${flags[@]}"
        sql "$(results_sql $stored) VACUUM ANALYZE; CHECKPOINT;"
        start_play "$players"
        figure "with $stored results stored:"
        measure_database
        figure "  a player's frame, on a member" "$ns_a_frame ns, $ns_off_loop of them off the loop: $((100 * ns_a_frame / alone))%"
    done
}

# search_time NAME: the slowest of the queries' medians.
search_time() {
    local query
    for query in '' player=p7 player=nobody player=bot world=valley ending=failed 'player=bot&world=valley&ending=failed' \
        'player=bot&ending=closed' 'world=arena&until_s=600000' 'cursor=3000000-50000&limit=200' 'since_s=11999000'; do
        for _ in 1 2 3 4 5; do
            ask "$1" "/v1/results?$query" --output /dev/null --write-out '%{time_total}\n'
        done | sort -n | sed -n 3p
    done | sort -n | awk 'END { printf "%.1f ms\n", $1 * 1000 }'
}

bench_search() {
    start_member lone
    results_sql 200000 | sqlite3 -bail lone/lockstep.db
    figure "slowest query of 200,000 results, SQLite" "$(search_time lone)"
    start_database
    start_member a
    sql "$(results_sql 200000) ANALYZE;"
    figure "the same, PostgreSQL" "$(search_time a)"
}

(($# > 0)) || set -- drain roll kill outage cost search
for scenario; do
    declare -F "bench_$scenario" >/dev/null || { echo "there is no scenario '$scenario'" >&2 && exit 2; }
    "bench_$scenario"
    stop_all
done
