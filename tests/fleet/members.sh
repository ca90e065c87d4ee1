# shellcheck shell=bash
# What a test of a real fleet needs. Each member has a folder of its own, as daemon.sh would have it,
# and `at NAME COMMAND...` runs one of those helpers there.

# shellcheck source=tests/system/match.sh
source "$LOCKSTEP_SOURCE/tests/system/match.sh"
# shellcheck source=tools/postgres.sh
source "$LOCKSTEP_SOURCE/tools/postgres.sh"

declare -A pids udps https

start_database() {
    has postgres
    trap 'remove_postgres; end_own_jobs' EXIT
    create_postgres -c fsync=off
    export LOCKSTEP_DATABASE_URL=$database_url
}

# sql STATEMENT: prints its rows.
sql() {
    psql --no-psqlrc --tuples-only --no-align --command "$1" "$database_url"
}

sql_says() {
    [[ $(sql "$1") == "$2" ]] || fail "$1 gave $(sql "$1")"
}

at() {
    local status=0
    daemon=${pids[$1]-} udp=${udps[$1]-} http=${https[$1]-}
    cd "$1" || return
    "${@:2}" || status=$?
    cd ..
    return "$status"
}

# start_member NAME [FLAG]...
start_member() {
    mkdir -p "$1"
    at "$1" start_daemon "${@:2}"
    pids[$1]=$daemon udps[$1]=$udp https[$1]=$http
}

# knows_of COUNT: the member has seen that many alive.
knows_of() {
    metric_is lockstep_fleet_members ". == $1"
}

# holds NAME FILTER: the jq filter is true of that member's oldest room.
holds() {
    at "$1" room_is "$2"
}

# play_at NAME ORDER [FLAG]...: orders a room there, and has bots play in it for a second.
play_at() {
    at "$1" open_room "$2"
    lockstep bots --json "${tickets[@]}" "${@:3}" >summary 2>summary.err &
    bots[summary]=$!
    : >log
    eventually holds "$1" '.frame > 30'
}

# expect_one_end NAME [FLAG]...: the bots finish, on the checksum of the only result, and its replay
# verifies. Both are asked of that member, and the result is left in ./result.
expect_one_end() {
    await_bots summary
    eventually at "$1" api 200 GET "/v1/results/$room"
    jq -j .result "$1/reply" >result
    sql_says 'SELECT count(*) FROM results' 1
    sql_says 'SELECT (SELECT count(*) FROM rooms) + (SELECT count(*) FROM journals)' 0
    expect_json summary ".[0] | .finished == .bots and .desyncs == 0 and
        .checksums == $(jq -c '{(.room): .checksum}' result)"
    at "$1" api 200 GET "/v1/replays/$room"
    sha256sum --check --quiet <<<"$(jq -r .replay_sha256 result)  $1/reply"
    lockstep replay verify --json "${@:2}" "$1/reply" >verdict
    expect_json verdict ".[0] | {ok, frames, checksum} == $(jq -c '{ok: true, frames, checksum}' result)"
}

close_at() {
    at "$1" api 200 DELETE "/v1/rooms/$room"
}
