#!/usr/bin/env bash
# Starting and stopping the daemon, well and badly, and its console on stdin.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

export LOCKSTEP_WORLD=arena

# refused STATUS TEXT [FLAG]...
refused() {
    expect_status "$1" timeout 60 lockstepd --data data --listen 127.0.0.1:0 --http off "${@:3}"
    expect_text err "$2"
}

test_a_bad_setting_stops_the_start_with_its_place_and_cause() {
    refused 2 "--room-size: '129' is not a whole number from 1 to 128" --room-size 129
    refused 2 "did you mean 'room-size'?" --room-sise 2
    refused 2 "--rcon: '27015' is not an address and a port" --rcon 27015
    refused 2 "put IPv6 in brackets" --listen ::1:0
    LOCKSTEP_LATE=never refused 1 "LOCKSTEP_LATE: 'never' is not one of empty|repeat|wait"
    refused 1 "missing.json" --config missing.json
    printf '{\n"room_sise": 2,\n"grace": "soon",\n"world": {}\n}' >bad.json
    refused 1 "bad.json:2: unknown setting 'room_sise'; did you mean 'room_size'?" --config bad.json
    expect_text err "bad.json:3: grace: 'soon' is not a duration"
    expect_text err "bad.json:4: world: takes a single value"
    [[ ! -e data ]] || fail "a refused start made a data folder"
    refused 1 "--result-url" --result-url nowhere
    refused 1 "--game" --game ./missing.so
    refused 1 "--world atlantis" --world atlantis
    printf '# the backend\nabc\n' >keys
    refused 1 "keys:2: a public key is 64 hex digits" --trusted-keys keys
}

test_bad_content_stops_the_start_with_its_place() {
    mkdir content
    printf '{\n"oops"\n' >content/worlds.json
    refused 1 "content/worlds.json:" --content builtin --content content
}

test_what_another_daemon_holds_is_refused() {
    start_daemon --rcon 127.0.0.1:0
    refused 1 "in use by another lockstepd (process $daemon)"
    local flag
    for flag in "--listen $udp" "--http $http" "--rcon $rcon"; do
        # shellcheck disable=SC2086
        refused 1 "${flag% *}: " --data other $flag
        expect_text err "${flag#*:}"
        expect_text err "in use"
    done
    stop_daemon TERM
}

test_secrets_are_private_lasting_and_never_logged() {
    start_daemon --rcon 127.0.0.1:0
    local before file
    before=$(events listening | jq .public_key,.server_key && cat data/admin.token)
    stop_daemon
    for file in data/{admin.token,rcon.password,session.key,signing.key,lockstep.db}; do
        [[ $(stat -c %a "$file") == 600 ]] || fail "others can read $file"
    done
    ! grep -f <(grep -ho '[0-9a-f]\{64\}' data/*.{token,password,key}) log || fail "a secret is logged"
    start_daemon
    [[ $(events listening | jq .public_key,.server_key && cat data/admin.token) == "$before" ]]
    stop_daemon

    sed -i 's/^lockstep-key 1 /lockstep-key 2 /' data/signing.key
    cp data/signing.key newer
    refused 1 "signing.key: the key file has format 2"
    cmp newer data/signing.key
}

# shellcheck disable=SC2016
test_the_manual_has_every_setting() {
    lockstepd --help | grep -o '^  --[a-z-]* [^ ]*' | cut -c3- | sort >offered
    grep -o '^| `--[a-z-]* [^ `]*` |' "$LOCKSTEP_SOURCE/docs/commands.md" | grep -v 'room-size 8' |
        sed 's/^| `//; s/` |$//; s/\\//g' | sort | diff offered -
}

test_the_sample_settings_start_a_server() {
    start_daemon --config "$LOCKSTEP_SOURCE/configs/lockstepd.json"
    console_says status '.address == "play.example.com:7777"'
    stop_daemon
}

test_a_capacity_below_the_room_size_is_a_warning() {
    start_daemon --max-players 2
    await small_capacity
    open_room '{"players": ["ann", "bob"]}'
    stop_daemon
}

test_the_console_reads_a_file_and_outlasts_it() {
    { printf 'STATUS  # a comment\r\n\nroms\n%9000s\nreload\n' x && printf 'rooms'; } >script
    console=script start_daemon
    eventually grep -q "no room is open" answers
    expect_text answers "rooms 0, players 0 of 1024"
    expect_text answers "new rooms use content"
    [[ $(grep -c '^error: ' answers) == 2 ]] || fail "$(cat answers)"
    await command 5
    events command >commands
    expect_json commands 'map(.ok) == [true, false, false, true, true] and all(.source == "stdin") and
        .[0].command == "STATUS  # a comment"'
    api 200 GET /healthz
    stop_daemon
}

test_it_runs_with_no_stdin_and_drains_from_a_pipe() {
    lockstepd --data data --log json --listen 127.0.0.1:0 --http off <&- >&- 2>log &
    daemon=$!
    await listening
    stop_daemon TERM
    echo drain | expect_status 0 lockstepd --data data --listen 127.0.0.1:0 --http off
    expect_text out "draining"
    expect_text err "stdin ran: drain"
}

test_reload_takes_sound_content_and_keeps_the_old_otherwise() {
    mkdir content
    start_daemon --content builtin --content content
    console_says status .ok
    local before
    before=$(jq .content reply)
    echo '{"oops' >content/worlds.json
    console_says reload '(.ok | not) and (.error | contains("worlds.json:"))'
    console_says status ".content == $before"
    rm content/worlds.json
    kill -HUP "$daemon"
    await reloaded
    stop_daemon
}

run_tests "$@"
