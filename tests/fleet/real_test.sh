#!/usr/bin/env bash
# Real daemons on a real PostgreSQL: matches that outlive their holders and the database, what the
# members share, and how a daemon joins them. tools/test-fleet runs it.
# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"

two='{"players": ["ann", "bob"]}'

test_a_match_outlives_its_machine_with_its_own_content_and_its_save() {
    start_database
    mkdir other
    printf 'id,name\n999,pebble\n' >other/items.csv
    start_member a --world empty --content builtin --content "$PWD/other"
    start_member b --world empty
    start_member c --world empty
    eventually at a knows_of 3
    play_at a '{"players": ["ann", "bob"], "save": "farm"}'
    at b api 409 POST /v1/rooms '{"players": ["eve"], "save": "farm"}'
    expect_text b/reply "room $room holds the save"
    at a kill_daemon
    rm -r a/data
    eventually grep -q room_resumed b/log c/log
    local heir=b other=c
    grep -q room_resumed b/log || heir=c other=b
    eventually holds $heir '.phase == "playing" and all(.players[]; .connected)'
    close_at $heir
    expect_one_end $other
    sql_says 'SELECT name FROM saves' farm
    at $other open_room '{"players": ["eve"], "save": "farm"}'
}

test_a_match_and_its_result_outlive_the_database() {
    start_database
    start_member a --world empty
    play_at a "$two"
    stop_postgres
    at a await database_away
    at a api 503 POST /v1/rooms "$two"
    at a await_frames 15
    close_at a
    at a api 503 GET "/v1/results/$room"
    kill -TERM "${pids[a]}"
    at a await archive_failed
    start_postgres
    at a await_exit
    start_member b --world empty
    expect_one_end b
}

test_a_database_that_hangs_is_given_up_on_and_found_again() {
    start_database
    start_member a --world empty
    play_at a "$two"
    mapfile -t processes < <(echo "$postgres" && pgrep -P "$postgres")
    trap 'kill -CONT "${processes[@]}" 2>/dev/null || true; remove_postgres; end_own_jobs' EXIT
    kill -STOP "${processes[@]}" || true
    at a await database_away
    at a await_frames 5
    kill -CONT "${processes[@]}" || true
    at a await database_back
    close_at a
    expect_one_end a
}

# A statement that the member has given up on must not stay behind, and keep a connection.
test_a_lock_that_lasts_piles_up_no_connections() {
    start_database
    start_member a --world empty
    sql 'BEGIN; LOCK members; SELECT pg_sleep(600)' >/dev/null 2>&1 &
    at a await database_away
    local now
    now=$(sql 'SELECT now()')
    eventually sql_says "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query_start < '$now'" 0
    sql "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'" >/dev/null
    at a await database_back
}

# probed_soon COUNT: that many of the server's sockets have a keepalive due within 5 s.
probed_soon() {
    (($(grep -Ec "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$postgres_port") \S+ 01 \S+ 02:00000[01]" /proc/net/tcp) >= $1))
}

# Nothing else frees the locks of a machine that dies with half a statement sent.
test_the_database_probes_a_silent_member() {
    start_database
    start_member a --world empty
    eventually probed_soon 2
}

test_a_restarted_member_goes_on_at_once_from_its_own_journal() {
    start_database
    start_member a --world empty
    play_at a "$two"
    at a kill_daemon
    start_member a --world empty --listen "${udps[a]}"
    eventually holds a '.epoch == 1 and all(.players[]; .connected)'
    sql_says 'SELECT lease FROM rooms' 1
    close_at a
    expect_one_end a
    expect_json summary '.[0].rewound == 0'
}

test_a_member_with_another_build_is_never_given_the_room_and_only_ends_it() {
    start_database
    { cat "$LOCKSTEP_BIN/example/coins.so" && echo rebuilt; } >rebuilt.so
    start_member a "${coins[@]}"
    start_member b --game "$PWD/rebuilt.so"
    play_at a '{"players": ["ann"], "save": "farm"}' "${coins[@]}"
    eventually at a knows_of 2
    at a console_says move '.error | contains("another build")'
    kill -TERM "${pids[a]}"
    at a await room_stays
    at a await_frames 5
    at a kill_daemon
    sql "UPDATE members SET renewed_ms = 0 WHERE address = '${udps[a]}'" >/dev/null
    at b await room_ended
    at b api 200 GET '/v1/results?player=ann'
    expect_json b/reply '.[0].results[0] | .ending == "abandoned" and .result == null and .replay_whole'
    at b open_room '{"players": ["eve"], "save": "farm"}'
}

test_the_demo_moves_a_match_and_kills_its_holder() {
    has postgres
    expect_status 0 "$LOCKSTEP_SOURCE/tools/fleet/demo.sh"
    expect_text out 'all four are playing on b'
    grep -q '^takeover .* resumed at frame' out
    grep -q '^replay  *ok' out
}

keys() {
    at "$1" events listening | jq -c '{public_key, server_key}'
}

test_members_share_keys_orders_and_reports_and_send_players_to_the_holder() {
    start_database
    start_member a --world empty
    start_member b --world empty
    [[ $(keys a) == "$(keys b)" ]]
    local order='{"players": ["ann", "bob"], "idempotency_key": "m1", "world": "arena"}'
    at a open_room "$order"
    at b api 201 POST /v1/rooms "$order"
    cmp a/reply b/reply
    at b api 404 POST /v1/tickets '{"player": "eve", "room": "other"}'
    at b api 201 POST /v1/tickets "{\"player\": \"bob\", \"room\": \"$room\"}"
    lockstep bots --server "${udps[b]}" --cheat 1 "${tickets[0]}" --ticket "$(jq -r .ticket b/reply)" >/dev/null &
    at a await desync
    close_at a
    at b api 200 GET "/v1/replays/$room"
    cmp {a,b}/data/replays/"$room".desync.jsonl
}

test_a_refused_order_frees_its_save_and_each_result_is_posted_once() {
    start_database
    "$LOCKSTEP_BIN/../tests/system/receiver" >posts &
    eventually test -s posts
    local name url
    url=http://127.0.0.1:$(head -1 posts)
    for name in a b; do
        start_member $name --world empty --result-url "$url"
    done
    at a api 400 POST /v1/rooms '{"players": ["ann"], "save": "farm", "world": "nowhere"}'
    for name in b a; do
        eventually at $name open_room '{"players": ["ann"], "save": "farm"}'
        close_at $name
        at $name await result_delivered
    done
    at a stop_daemon TERM
    at b stop_daemon TERM
    (($(grep -c '"signature"' posts) == 2))
    sql_says 'SELECT (SELECT count(*) FROM rooms) + (SELECT count(*) FROM members)' 0
}

# refused URL TEXT: the start fails with that text, and without the password.
refused() {
    LOCKSTEP_DATABASE_URL=$1 expect_status 1 lockstepd --data data --world empty --http off --listen 127.0.0.1:0
    expect_text err "LOCKSTEP_DATABASE_URL: "
    expect_text err "$2"
    ! grep -e sesame -e "$(<"$postgres_folder/password")" out err || fail "the password is shown"
}

test_a_wrong_url_a_refused_login_and_a_newer_schema_stop_the_start() {
    start_database
    local place=127.0.0.1:$postgres_port url
    for url in "mysql://u:sesame@$place/x" "postgres://u:open@sesame@$place/x" "postgres://u:sesame/x@$place/x" \
        "postgres://u:sesame%zz@$place/x" "postgres://u:sesame@[$place/x" "host=127.0.0.1 sesame" \
        postgres://127.0.0.1:sesame/x; do
        refused "$url" 'is not a URL like'
    done
    refused "postgres://lockstep:sesame@$place/postgres" 'password authentication failed'
    refused "${database_url%/*}/missing" 'database "missing" does not exist'
    sql 'CREATE DATABASE western ENCODING LATIN1 TEMPLATE template0' >/dev/null
    refused "${database_url%/*}/western" 'encoding is LATIN1'
    refused "$database_url?options=-cdefault_transaction_read_only%3Don" 'session is read-only'
    LOCKSTEP_DATABASE_URL=$database_url$'\n' start_member a --world empty
    sql 'UPDATE lockstep_format SET format = 99' >/dev/null
    refused "$database_url" 'it has format 99'
    stop_postgres
    refused "$database_url" 'Connection refused'
}

test_the_first_releases_data_folder_is_imported_whole() {
    local samples=$LOCKSTEP_SOURCE/tests/formats/0.1.0 ended=1njx408re5j5e7zw running=1njx40cqc5ma0kpb
    start_database
    cp -r "$samples/data" old
    expect_status 1 lockstep import --data missing
    [[ ! -e missing ]]
    expect_status 0 lockstep import --data old
    grep -Eq 'running matches +1' out
    cmp old/lockstep.db "$samples/data/lockstep.db"
    expect_status 0 lockstep import --data old
    ! grep '[1-9]' out err || fail "a second import found more"

    start_member a --world empty
    [[ $(keys a | jq -r .public_key) == "$(jq -r .public_key "$samples/result.json")" ]]
    at a api 200 GET "/v1/results/$ended"
    cmp a/reply "$samples/result.json"
    at a api 200 GET "/v1/replays/$ended"
    diff -r old/replays a/data/replays
    sql_says "SELECT string_agg(name || encode(progress, 'hex'), '' ORDER BY name) FROM saves" \
        "$(sqlite3 old/lockstep.db "SELECT name || lower(hex(progress)) FROM saves ORDER BY name" | tr -d '\n')"

    # No one comes for the match that was running, so it is played to its end.
    sql "UPDATE members SET renewed_ms = 0 WHERE address = ''" >/dev/null
    at a await room_ended
    [[ $(at a events room_resumed | jq -r .room) == "$running" ]]

    sql "UPDATE saves SET progress = 'other'; DELETE FROM results" >/dev/null
    expect_status 1 lockstep import --data old
    expect_text err 'the fleet has another save'
    sql_says 'SELECT count(*) FROM results' 0
}

test_each_releases_database_is_opened_whole() {
    local sample ended
    for sample in "$LOCKSTEP_SOURCE"/tests/formats/*/fleet.dump; do
        start_database
        pg_restore --no-owner --dbname "$database_url" "$sample"
        sample=${sample%/*}
        ended=$(basename "$sample"/data/replays/*.lsr .lsr)
        start_member a --content builtin --content "$sample/content" --world crypt
        [[ $(keys a | jq -r .public_key) == "$(jq -r .public_key "$sample/result.json")" ]]
        at a api 200 GET "/v1/results/$ended"
        cmp a/reply "$sample/result.json"
        at a api 200 GET "/v1/replays/$ended"
        diff -r "$sample/data/replays" a/data/replays
        # No one comes for the match that was running, so it is played to its end.
        sql "UPDATE members SET renewed_ms = 0 WHERE address = ''" >/dev/null
        at a await room_ended
        play_at a '{"players": ["ann"], "seats": 1, "save": "camp"}'
        at a console_says "show player" '.level == 5 and .completed == [41]'
        at a stop_daemon
        remove_postgres
        rm -r a
    done
}

test_a_member_warns_of_a_folder_that_was_not_imported() {
    start_database
    mkdir a
    cp -r "$LOCKSTEP_SOURCE/tests/formats/0.1.0/data" a/data
    rm a/data/journals/*
    start_member a --world empty
    expect_text a/log not_imported
    at a stop_daemon
    expect_status 0 lockstep import --data a/data
    start_member a --world empty
    ! grep not_imported a/log || fail "it still warns"
}

test_a_lone_daemon_becomes_a_member_and_its_match_goes_on() {
    start_database
    LOCKSTEP_DATABASE_URL='' start_member a --world empty
    play_at a '{"players": ["ann", "bob"], "save": "farm"}'
    expect_status 1 lockstep import --data a/data
    at a stop_daemon
    expect_status 0 lockstep import --data a/data
    start_member b --world empty
    at b api 409 POST /v1/rooms '{"players": ["eve"], "save": "farm"}'
    start_member a --world empty --listen "${udps[a]}"
    eventually holds a '.epoch == 1 and all(.players[]; .connected)'
    close_at a
    expect_one_end b
    expect_json summary '.[0].rewound == 0'
}

run_tests "$@"
