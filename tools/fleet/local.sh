# shellcheck shell=bash
# A fleet on loopback, in a temporary folder that becomes the current one. All of it goes when the
# script exits. The programs are on the PATH.

set -euo pipefail
# shellcheck source=tools/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/../postgres.sh"

# The user's own settings are no part of it.
unset "${!LOCKSTEP_@}" AGONES_SDK_HTTP_PORT
LOCKSTEP_ADMIN_TOKEN=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export LOCKSTEP_ADMIN_TOKEN
declare -A pid udp http

stop_all() {
    remove_postgres
    local job
    for job in $(jobs -p); do
        kill -KILL "$job" || continue
        wait "$job" || true
    done 2>/dev/null
    unset LOCKSTEP_DATABASE_URL
    rm -rf "${folder:?}"/*
}

# fail MESSAGE: ends the script, and keeps the logs.
fail() {
    local kept
    kept=$(mktemp -d)
    find . -maxdepth 1 -type f -exec cp -t "$kept" {} +
    echo "$1; the logs are in $kept" >&2
    exit 1
}

folder=$(mktemp -d)
trap 'stop_all; rmdir "$folder"' EXIT
cd "$folder"

start_database() {
    create_postgres -c fsync=on
    export LOCKSTEP_DATABASE_URL=$database_url
}

# await COMMAND...: until it succeeds, for up to two minutes.
await() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

# start_member NAME [FLAG]...: its data is in ./NAME, and its log in ./NAME.log.
start_member() {
    : >"$1.log" # here, or the wait below could read an old one
    lockstepd --data "$1" --log json --listen 127.0.0.1:0 --http 127.0.0.1:0 --max-load 100 "${@:2}" \
        </dev/null 2>"$1.log" &
    pid[$1]=$!
    await grep -q '"event":"listening".*}$' "$1.log"
    # shellcheck disable=SC2034
    udp[$1]=$(jq -r 'select(.event == "listening").udp' "$1.log")
    http[$1]=$(jq -r 'select(.event == "listening").http' "$1.log")
}

crash_member() {
    kill -KILL "${pid[$1]}"
    wait "${pid[$1]}" || true
} 2>/dev/null

# Its machine dies, and its disk with it.
kill_member() {
    crash_member "$1"
    rm -r "$1"
}

# restart_member NAME [FLAG]...: on the same port. What it logged so far goes to ./earlier.log.
restart_member() {
    cat "$1.log" >>earlier.log
    start_member "$@" --listen "${udp[$1]}"
}

# ask NAME PATH [CURL OPTION]...
ask() {
    curl --silent --fail --noproxy '*' --header "Authorization: Bearer $LOCKSTEP_ADMIN_TOKEN" \
        "${@:3}" "http://${http[$1]}$2"
}

# says NAME PATH FILTER: the jq filter is true of the answer.
says() {
    [[ $(ask "$1" "$2" | jq "$3") == true ]]
}

# holder_of ROOM NAME...: prints the one of those that has it open.
holder_of() {
    local name
    for name in "${@:2}"; do
        ask "$name" "/v1/rooms/$1" >/dev/null && echo "$name" && return
    done
    return 1
}

metric() {
    ask "$1" /metrics | awk -v name="$2" '$1 == name { print $2 }'
}

# cpu_ns PID...: of all their threads.
cpu_ns() {
    local id
    for id; do cat /proc/"$id"/task/*/schedstat 2>/dev/null || true; done | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# daemon_counts NAME: its CPU time, that of its loop alone, and the inputs that it has run.
daemon_counts() {
    echo "$(cpu_ns "${pid[$1]}") $(cut -d' ' -f1 "/proc/${pid[$1]}/schedstat") $(metric "$1" lockstep_inputs_total)"
}

# frame_ns NAME SECONDS: for a player's frame over that time, on all threads and off the loop.
frame_ns() {
    local first last
    read -ra first < <(daemon_counts "$1")
    sleep "$2"
    read -ra last < <(daemon_counts "$1")
    local all=$((last[0] - first[0])) loop=$((last[1] - first[1])) inputs=$((last[2] - first[2]))
    echo $((all / inputs)) $(((all - loop) / inputs))
}
