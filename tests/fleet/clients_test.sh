#!/usr/bin/env bash
# The daemon with other people's RCON clients, and with another's TLS.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

export LOCKSTEP_RCON_PASSWORD=a-password-for-the-test

# Enough players for their list to need several packets.
start_with_a_crowd() {
    start_daemon --world empty --rcon 127.0.0.1:0
    open_room "$(jq -cn '{players: [range(128) | "玩家\(.)"]}')"
}

test_debians_rcon_logs_in_runs_a_command_and_gets_a_page() {
    has rconclt
    start_with_a_crowd
    expect_status 0 rconclt "$LOCKSTEP_RCON_PASSWORD@$rcon" players
    expect_text out "seat 1  玩家1 "
    expect_text out "send 'more'"
    ! rconclt "wrong@$rcon" status 2>err || fail "a wrong password got in"
    expect_text err "Wrong password"
    stop_daemon INT
}

test_npms_rcon_client_reads_every_page() {
    has node npm
    npm install --prefix . --silent --ignore-scripts --no-audit --prefer-offline rcon-client@4.2.5 ||
        skip "npm cannot get rcon-client"
    start_with_a_crowd
    expect_status 0 node "$LOCKSTEP_SOURCE/tests/fleet/rcon_client.js" "${rcon##*:}"
    [[ $(grep -c ' 玩家[0-9]* ' out) == 128 ]] || fail "not every player is listed: $(cat out)"
    ! LOCKSTEP_RCON_PASSWORD=wrong node "$LOCKSTEP_SOURCE/tests/fleet/rcon_client.js" "${rcon##*:}" 2>err ||
        fail "a wrong password got in"
    expect_text err "Authentication failed"
    stop_daemon INT
}

test_a_result_goes_over_https_only_to_a_trusted_certificate_of_that_name() {
    has node openssl
    make_pair receiver DNS:localhost
    node "$LOCKSTEP_SOURCE/tests/fleet/https_receiver.js" >received &
    eventually test -s port

    start_daemon --world empty --result-url "https://localhost:$(<port)/results"
    open_room '{"players": ["Ann"]}'
    api 200 DELETE "/v1/rooms/$room"
    await result_undelivered
    expect_text log "SSL certificate problem"
    stop_daemon INT

    export SSL_CERT_FILE=$PWD/receiver.crt
    start_daemon --world empty --result-url "https://127.0.0.1:$(<port)/results"
    await result_undelivered
    expect_text log "certificate subject name"
    stop_daemon INT
    [[ ! -s received ]]

    start_daemon --world empty --result-url "https://localhost:$(<port)/results"
    await result_delivered
    api 200 GET "/v1/results/$room"
    cmp received reply
    stop_daemon INT
}

run_tests "$@"
