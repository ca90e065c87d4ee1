#!/usr/bin/env bash
# What the members of a real fleet share, and how a daemon joins one.
# shellcheck source=tests/fleet/members.sh
source "$LOCKSTEP_SOURCE/tests/fleet/members.sh"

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
        "postgres://u:sesame%zz@$place/x" "postgres://u:sesame@[$place/x" "host=127.0.0.1 sesame"; do
        refused "$url" 'is not a URL like'
    done
    refused "postgres://lockstep:sesame@$place/postgres" 'password authentication failed'
    refused "${database_url%/*}/missing" 'database "missing" does not exist'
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

run_tests "$@"
