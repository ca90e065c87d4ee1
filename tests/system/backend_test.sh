#!/usr/bin/env bash
# A studio's backend and its operator, with bots for players.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
export LOCKSTEP_WORLD=arena

unhex() {
    basenc --decode --base16 <<<"${1^^}"
}

# verify_signature FILE PUBLIC_KEY: as a backend would, with nothing of ours.
verify_signature() {
    unhex "302a300506032b6570032100$2" >key.der
    unhex "$(jq -r .signature "$1")" >signature
    jq -j .result "$1" >signed
    openssl pkeyutl -verify -pubin -keyform DER -inkey key.der -rawin -in signed -sigfile signature >/dev/null
}

over_rcon() {
    rconclt "$(<data/rcon.password)@$rcon" "$@" >said
}

# A world whose match lasts until its group "finale" is activated.
write_world() {
    mkdir -p content/groups
    echo '{"stage": {"bounds": [[-40, -40], [40, 40]]}}' >content/worlds.json
    echo '{"finale": {"world": "stage", "active": false,
        "logic": [{"on": "activated", "do": {"end": "victory"}}]}}' >content/groups/finale.json
}

test_a_match_from_its_order_to_its_verified_result() {
    "$LOCKSTEP_BIN/../tests/system/receiver" >posts &
    eventually test -s posts
    write_world
    start_daemon --content builtin --content content --world stage --rcon 127.0.0.1:0 \
        --result-url "http://127.0.0.1:$(head -1 posts)/results"
    api 200 GET /v1/server
    local key bots
    key=$(jq -r .public_key reply)
    open_room '{"players": ["ann", "bob"]}'
    lockstep bots --json "${tickets[@]}" >played &
    bots=$!

    await player_joined 2
    over_rcon ci 1003
    kill -TERM "$daemon"
    await draining
    over_rcon sia 200
    grep -qx "1003 Locked chest iron_chest" said
    over_rcon group finale activate
    wait "$bots"
    await_exit
    events command >commands
    expect_json commands '.[0] | .command == "ci 1003" and (.source | startswith("rcon 127.0.0.1:"))'

    sed -n 2p posts >posted
    verify_signature posted "$key"
    jq '.result |= sub("ann"; "eve")' posted >altered
    ! verify_signature altered "$key" || fail "an altered result verifies"

    start_daemon
    api 200 GET "/v1/results/$room"
    diff <(jq . reply) <(jq . posted)
    api 200 GET "/v1/replays/$room"
    lockstep replay verify --json reply >verified
    jq -r .result posted >result
    expect_json result ".[0] | .room == \"$room\" and .ending == \"finished\" and .replay_whole and
        .frames == $(jq .frames verified) and
        .replay_sha256 == \"$(sha256sum <reply | cut -d' ' -f1)\" and
        .checksum == $(jq .checksum verified) and .checksum == $(tail -1 played | jq '.checksums[]') and
        [.players[].name] == [\"ann\", \"bob\"]"
    stop_daemon
}

test_a_command_sees_what_the_one_before_it_did() {
    mkfifo typed
    exec 3<>typed
    console=typed start_daemon --world empty --room-size 1
    lockstep bots --server "$udp" --count 1 >played &
    await player_joined
    printf 'ci 1003\nsia 1000\n' >&3
    eventually grep -q "sia 1000" log

    local level post=(--silent --noproxy '*' --oauth2-bearer "$(<data/admin.token)" "http://$http/v1/command")
    for level in 2 3 4; do
        curl "${post[@]}" --data "{\"command\": \"level $level\"}" \
            --next "${post[@]}" --data '{"command": "show player"}' >reply
        expect_json reply "last.level == $level"
    done
    stop_daemon
    grep -qx "1003 Locked chest iron_chest" answers
}

test_every_console_says_when_nothing_is_near_and_a_script_gets_no_row() {
    mkfifo typed
    exec 3<>typed
    console=typed start_daemon --world empty --room-size 1 --rcon 127.0.0.1:0
    lockstep bots --server "$udp" --count 1 >played &
    eventually console_says 'sia 5' '. == {ok: true, rows: []}'
    over_rcon sia 5
    expect_text said "nothing was found"
    echo 'sia 5' >&3
    eventually grep -qx "nothing was found" answers
    expect_status 0 lockstep console --http "$http" --data data sia 5
    expect_text err "nothing was found"
    [[ ! -s out ]]
    stop_daemon INT
}

queue_has() {
    api 200 GET /v1/queue && jq -e ".players | length == $1" reply >/dev/null
}

test_a_backend_sees_the_queue_and_withdraws_a_ticket() {
    start_daemon --world arena
    api 201 POST /v1/tickets '{"player": "Ω/é ga", "rating": 1500, "party": "us", "party_size": 2}'
    local ticket bots
    ticket=$(jq -r .ticket reply)
    lockstep bots --ticket "$ticket" >played 2>&1 &
    bots=$!
    eventually queue_has 1
    expect_json reply '.[0].players[0] | del(.waited_ms)
        == {player: "Ω/é ga", world: "arena", rating: 1500, party: "us", party_size: 2}'
    api 404 DELETE /v1/queue/ann
    api 200 DELETE /v1/queue/%CE%A9%2F%C3%A9%20ga
    ! wait "$bots" || fail "the bot played on"
    expect_text played withdrawn
    queue_has 0
    stop_daemon
}

# One curl makes all the calls, so that no time passes between them.
test_a_result_is_there_as_soon_as_the_match_is_seen_to_end() {
    start_daemon
    local ask=(--silent --noproxy '*' --oauth2-bearer "$(<data/admin.token)" --output /dev/null
        --write-out '%{http_code} ')
    open_room '{"players": ["ann"], "frames": 5}'
    lockstep bots "${tickets[@]}" >played
    [[ $(curl "${ask[@]}" "http://$http/v1/results/$room") == "200 " ]]

    open_room '{"players": ["ann"]}'
    lockstep bots "${tickets[@]}" >played &
    await player_joined 2
    curl "${ask[@]}" --request DELETE "http://$http/v1/rooms/$room" \
        --next "${ask[@]}" "http://$http/v1/rooms/$room" \
        --next "${ask[@]}" "http://$http/v1/replays/$room" >statuses
    expect_text statuses "200 404 200"
    wait $!
    stop_daemon
}

# ticket_from KEY_FILE [FLAG]...
ticket_from() {
    lockstep ticket sign --key "$1" --server "$udp" --player ann \
        --server-key "$(events listening | jq -r .server_key)" "${@:2}"
}

# turned_away REASON COUNT FLAG...
turned_away() {
    expect_status 1 lockstep bots "${@:3}"
    metric_is "lockstep_refusals_total{reason=\"$1\"}" ". == $2"
}

test_only_a_sound_ticket_from_a_trusted_key_gets_in() {
    lockstep ticket keygen old.key >trusted
    lockstep ticket keygen new.key >new.public
    start_daemon --guests off --trusted-keys trusted --room-size 1 --match-frames 5
    local sound forged
    sound=$(ticket_from old.key)
    forged=${sound:0:-20}$(tr 'A-Za-z0-9_-' 'B-ZAb-za1-90_-' <<<"${sound: -20:10}")${sound: -10}
    turned_away no_ticket 1 --server "$udp" --count 1
    turned_away bad_ticket 1 --ticket "$forged"
    turned_away bad_ticket 2 --ticket "$(ticket_from new.key)"
    turned_away expired 1 --ticket "$(ticket_from old.key --life 0)"
    expect_text err "expired"
    expect_status 1 lockstep bots --ticket "$(ticket_from old.key --server-key "$(<new.public)")"
    expect_text err "wrong server"
    metric_is lockstep_rooms_started_total '. == 0'
    lockstep bots --ticket "$sound" >played

    printf '# since May\r\n\r\n%s  # the backend\r\n' "$(<new.public)" >trusted
    console_says reload .ok
    turned_away bad_ticket 3 --ticket "$(ticket_from old.key)"
    lockstep bots --ticket "$(ticket_from new.key)" >played
    stop_daemon
}

test_a_result_waits_out_a_dead_url_and_a_restart() {
    "$LOCKSTEP_BIN/../tests/system/receiver" >posts &
    local receiver=$!
    eventually test -s posts
    kill -STOP "$receiver"
    start_daemon --room-size 1 --match-frames 5 --result-url "http://127.0.0.1:$(head -1 posts)/"
    lockstep bots --server "$udp" --count 1 >played
    await room_ended
    lockstep bots --server "$udp" --count 1 >played
    await room_ended 2
    events room_ended | jq -r .room | sort >ended
    kill_daemon
    kill -KILL "$receiver"
    wait "$receiver" 2>/dev/null || true

    "$LOCKSTEP_BIN/../tests/system/receiver" >later &
    eventually test -s later
    start_daemon --result-url "http://127.0.0.1:$(head -1 later)/"
    eventually metric_is lockstep_results_delivered_total '. == 2'
    tail -n +2 later | jq -r .room | sort | diff - ended
    stop_daemon
}

test_a_cheat_is_logged_and_reported_beside_the_replay() {
    start_daemon --room-size 3 --match-frames 60 --checksum-every 5 "${in_step[@]}"
    lockstep bots --server "$udp" --count 3 --cheat 1 >played
    await room_ended
    events desync >logged
    expect_json logged '.[0] | .player and .frame > 0 and (.fields[0] | .name and .server != .client)'
    expect_json "data/replays/$(events room_ended | jq -r .room).desync.jsonl" \
        ".[0] | .version == 1 and .fields == $(head -1 logged | jq .fields)"
    metric_is lockstep_desyncs_total '. >= 1'
    stop_daemon
}

test_a_games_warnings_are_logged_but_seldom() {
    local game=$LOCKSTEP_BIN/../tests/system/fatal.so
    start_daemon --game "$game" --tick-rate 60
    open_room '{"players": ["ann"], "seed": 1, "frames": 10}'
    lockstep bots --game "$game" "${tickets[@]}" >played
    stop_daemon
    events game_warning >warned
    expect_json warned 'length == 1 and (.[0].message | endswith("the end is near"))'
}

# An ENet handshake's first datagram, from a new port that never answers.
begin_handshake() {
    printf '\x8f\xff\0\0\x82\xff\0\1\0\0\xff\xff\0\0\4\xb0\0\0\x80\0\0\0\0\3%b' \
        '\0\0\0\0\0\0\0\0\0\0\x13\x88\0\0\0\2\0\0\0\2\x01\x02\x03\x04\0\0\0\0' >"/dev/udp/${udp/://}"
}

overrun_handshakes() {
    local i
    for ((i = 0; i < 300; i++)); do
        begin_handshake
    done
    metric_is 'lockstep_refusals_total{reason="handshake_limit"}' '. > 0'
}

test_a_match_goes_on_among_clients_that_misbehave() {
    start_daemon --room-size 2 --max-players 2 --rcon 127.0.0.1:0
    lockstep bots --json --server "$udp" --count 2 >played &
    local bots=$! slow i
    await player_joined 2

    for ((i = 0; i < 150; i++)); do
        exec {slow}<>"/dev/tcp/${http/://}"
        printf 'GET /healthz HT' >&"$slow"
    done
    exec {slow}<>"/dev/tcp/${rcon/://}"
    printf '\xff\xff\xff\x7f........' >&"$slow"
    eventually overrun_handshakes
    echo "no packet of ours" >"/dev/udp/${udp/://}"
    head -c 1100000 /dev/zero >large
    [[ $(call POST /v1/rooms @large) == 413 ]]

    local reason
    for reason in http_client rcon_client bad_datagram; do
        eventually metric_is "lockstep_refusals_total{reason=\"$reason\"}" '. > 0'
    done
    console_says close .ok
    wait "$bots"
    expect_json played 'last | .finished == 2 and .desyncs == 0'
    stop_daemon
}

# example N: prints the manual's Nth block of shell.
example() {
    awk -v wanted="$1" '/^```/ { inside = /sh$/ && ++seen == wanted; next } inside' \
        "$LOCKSTEP_SOURCE/docs/operations.md"
}

test_the_manuals_examples_run() {
    bash -e <(example 2)
    start_daemon --trusted-keys trusted-keys
    token=$(<data/admin.token) http=$http no_proxy='*' bash -eo pipefail <(example 1) >said
    expect_text said "match.lsr: OK"
    udp=$udp server_key=$(events listening | jq -r .server_key) bash -e <(example 3) >said
    expect_text said "is valid"
    stop_daemon
}

run_tests "$@"
