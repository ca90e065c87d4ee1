# shellcheck shell=bash
# What a test of the real daemon needs, after support/script.sh. The daemon keeps its data in
# ./data, its JSON log in ./log and its console's answers in ./answers.

# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"
unset LOCKSTEP_ADMIN_TOKEN LOCKSTEP_BACKEND_TOKEN LOCKSTEP_RCON_PASSWORD LOCKSTEP_DATABASE_URL AGONES_SDK_HTTP_PORT

# For a match that is about what its players do before it ends: it cannot run ahead of them.
# shellcheck disable=SC2034
in_step=(--late wait --late-wait 1h)

# events NAME: prints the log's events of that name.
events() {
    jq -cR --arg name "$1" 'fromjson? | objects | select(.event == $name)' log
}

has_logged() {
    (($(grep -c "\"event\":\"$1\".*\"}$" log) >= $2)) || ! kill -0 "$daemon"
}

# await NAME [COUNT]: waits until the daemon has logged that many such events.
await() {
    eventually has_logged "$1" "${2:-1}"
    (($(events "$1" | wc -l) >= ${2:-1})) || fail "the daemon ended with no $1: $(cat log)"
}

# start_daemon [FLAG]...: starts it on free ports, and sets daemon, udp, http and rcon. It reads
# $console, if that names a file. A busy test machine is no reason to refuse a room, or to give up
# on a player.
start_daemon() {
    : >log
    lockstepd --data data --log json --listen 127.0.0.1:0 --http 127.0.0.1:0 --max-load 100 \
        --queue-wait 0 --start-wait 1h --silence 1h --grace 1h "$@" <"${console:-/dev/null}" >answers 2>>log &
    daemon=$!
    await listening
    # shellcheck disable=SC2034
    read -r udp http rcon < <(events listening | jq -r '"\(.udp) \(.http) \(.rcon)"')
}

# stop_daemon [SIGNAL]: stops it, by default at once. It must exit with 0.
# shellcheck disable=SC2120
stop_daemon() {
    kill "-${1:-INT}" "$daemon"
    await_exit
}

await_exit() {
    wait "$daemon" || fail "the daemon exited with $?: $(cat log)"
}

kill_daemon() {
    kill -KILL "$daemon"
    wait "$daemon" 2>/dev/null || true
}

stands_with_frames_in_the_log() {
    kill -STOP "$daemon"
    (($(stat -c %s data/journals.wal) > 10000)) || ! kill -CONT "$daemon"
}

# For a daemon of so many rooms that they use the write-ahead log.
kill_with_frames_in_the_log() {
    eventually stands_with_frames_in_the_log
    kill_daemon
}

# make_pair NAME [HOST]: makes NAME.crt and NAME.key, by default for IP:127.0.0.1.
make_pair() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" \
        -addext "subjectAltName=${2:-IP:127.0.0.1}" -keyout "$1.key" -out "$1.crt" 2>/dev/null
}

# call METHOD PATH [BODY [CURL_OPTION]...]: calls the API with $token, by default the admin's.
# Prints the status, and leaves the answer in ./reply.
call() {
    curl --silent --show-error --noproxy '*' --path-as-is --output reply --write-out '%{http_code}' \
        --header "Authorization: Bearer ${token-$(<data/admin.token)}" --request "$1" \
        ${3:+--data-binary "$3"} "${@:4}" "http://$http$2"
}

# api STATUS METHOD PATH [BODY [CURL_OPTION]...]: the same, but it must answer with that status, and
# as configs/openapi.json says.
api() {
    local status
    status=$(call "${@:2}")
    [[ $status == "$1" ]] || fail "$2 $3 gave $status, not $1: $(head -c 2000 reply)" || return
    jq -n --arg method "$2" --arg path "$3" --arg status "$1" --arg request "${4-}" \
        --rawfile reply reply --slurpfile api "$LOCKSTEP_SOURCE/configs/openapi.json" \
        --from-file "$LOCKSTEP_SOURCE/tests/system/openapi.jq"
}

# open_room JSON: sets room, and tickets to a --ticket flag for each player.
open_room() {
    api 201 POST /v1/rooms "$1"
    # shellcheck disable=SC2034
    room=$(jq -r .room reply)
    # shellcheck disable=SC2034
    mapfile -t tickets < <(jq -r '"--ticket=" + .tickets[]' reply)
}

# console_says COMMAND FILTER: the jq filter is true of the command's answer.
console_says() {
    call POST /v1/command "$(jq -cn --arg command "$1" '{$command}')" >/dev/null
    expect_json reply ".[0] | $2"
}

# metric_is NAME FILTER: the jq filter is true of the metric's value.
metric_is() {
    call GET /metrics >/dev/null
    awk -v name="$1" '$1 == name { print $2 }' reply >value
    expect_json value "length == 1 and (.[0] | $2)"
}
