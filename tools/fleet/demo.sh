#!/usr/bin/env bash
# What tools/demo-fleet shows.
# shellcheck source=tools/fleet/local.sh
source "$(dirname "$0")/local.sh"

say() {
    printf '%-10s%s\n' "$1" "${*:2}"
}

console() {
    say console "$1> ${*:2}"
    lockstep console --http "${http[$1]}" "${@:2}" | sed 's/^/          /'
}

# await_play NAME: until all four have played there for a second.
await_play() {
    await says "$1" "/v1/rooms/$room" '.phase == "playing" and all(.players[]; .connected)'
    await says "$1" "/v1/rooms/$room" ".frame > $(ask "$1" "/v1/rooms/$room" | jq .frame) + 30"
    say play "all four are playing on $1, at frame $(ask "$1" "/v1/rooms/$room" | jq .frame)"
}

start_database
say database "PostgreSQL is up, on 127.0.0.1:$postgres_port"
for name in a b c; do
    start_member $name --start-wait 1m
    say member "daemon $name has joined, on ${udp[$name]}"
done
await says a /v1/members '.members | length == 3'

ask a /v1/rooms --data '{"players": ["ann", "bob", "cy", "di"]}' >order.json
room=$(jq -r .room order.json)
mapfile -t tickets < <(jq -r '"--ticket=" + .tickets[]' order.json)
lockstep bots --json "${tickets[@]}" >bots.json &
bots=$!
say order "room $room is opened on a, for four bots"
await_play a

console a move "$room" "${udp[b]}"
await_play b
console c members

kill_member b
say kill "b gets kill -9, and its data folder is deleted. Its lease has up to 5 s to run"
await holder_of "$room" a c
heir=$(holder_of "$room" a c)
await grep -q room_resumed "$heir.log"
say takeover "$heir: $(jq -r 'select(.event == "room_resumed").message' "$heir.log")"
await_play "$heir"

console "$heir" close "$room"
wait "$bots"
other=$([[ $heir == a ]] && echo c || echo a)
await ask "$other" "/v1/results/$room"
say result "$other has it too: $(ask "$other" "/v1/results/$room" |
    jq -r '.result | fromjson | "\(.frames) frames, on checksum \(.checksum)"')"
say bots "$(jq -r '"\(.finished) finished on checksum \(.checksums[]), with \(.desyncs) desyncs." +
    " The longest that one stood still was \(.longest_stall_ms) ms"' bots.json)"
ask "$other" "/v1/replays/$room" >match.lsr
say replay "$(lockstep replay verify match.lsr)"
