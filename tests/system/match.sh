# shellcheck shell=bash
# What a test of a real match needs: a daemon, and processes of bots that play on it.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

# The example game runs at any rate, so its matches can be quick.
coins=(--game "$LOCKSTEP_BIN/example/coins.so")
# shellcheck disable=SC2034
quick=("${coins[@]}" --tick-rate 60)

declare -A bots

# start_bots NAME [FLAG]...: their summary goes to ./NAME, and their process id to bots[NAME].
start_bots() {
    lockstep bots --server "$udp" --json "${@:2}" >"$1" 2>"$1.err" &
    bots[$1]=$!
}

# await_bots NAME [STATUS]
await_bots() {
    local status=0
    wait "${bots[$1]}" || status=$?
    ((status == ${2:-0})) || fail "$1 exited with $status: $(cat "$1" "$1.err" log)"
}

# play [FLAG]...: bots play a match, and leave their summary in ./summary.
play() {
    start_bots summary "$@"
    await_bots summary
}

# room_is FILTER: the jq filter is true of the oldest room.
room_is() {
    call GET /v1/rooms >/dev/null
    expect_json reply ".[0].rooms[0] | $1"
}

# await_frames COUNT: waits until the oldest room has made that many more.
await_frames() {
    room_is '.frame >= 0'
    eventually room_is ".frame >= $(jq '.rooms[0].frame' reply) + $1"
}

# expect_agreement NAME...: those bots finished on the checksum of the one room, whose replay's path
# is left in $replay.
expect_agreement() {
    local name wanted
    await room_ended
    wanted=$(events room_ended | jq -c '{(.room): .checksum}')
    replay=$(events room_ended | jq -r .replay)
    for name in "$@"; do
        expect_json "$name" ".[0] | .finished == .bots and .checksums == $wanted"
    done
}

# expect_verified [FLAG]...: $replay runs again to the server's last frame and checksum.
expect_verified() {
    lockstep replay verify --json "$@" "$replay" >verdict || fail "$(cat verdict)"
    expect_json verdict ".[0] | {ok, frames, checksum} == $(events room_ended |
        jq -c '{ok: true, frames, checksum}')"
}

expect_no_desync() {
    [[ -z $(events desync) ]] || fail "the referee found a desync: $(events desync)"
}
