#!/usr/bin/env bash
# The API and the WebSocket port over TLS, with curl and OpenSSL for its clients.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
export LOCKSTEP_WORLD=empty

start_with_tls() {
    has openssl
    make_pair first
    cp first.crt live.crt
    cp first.key live.key
    start_daemon --http-cert live.crt --http-key live.key
}

# presents NAME: a client that trusts only that certificate gets in.
presents() {
    curl --silent --fail --noproxy '*' --cacert "$1.crt" "https://$http/healthz" >/dev/null
}

test_only_tls_is_served_and_pipelined_requests_are_answered_in_order() {
    start_with_tls
    expect_json log '.[] | select(.event == "listening") | .tls'
    expect_status 1 lockstep console --data data --http "$http" status
    expect_status 1 lockstep console --data data --http "https://$http" status
    expect_text err "certificate"
    SSL_CERT_FILE=first.crt expect_status 0 lockstep console --data data --http "https://$http" status
    printf 'GET /%s HTTP/1.1\r\nHost: h\r\nConnection: %s\r\n\r\n' \
        index.html keep-alive v1/rooms keep-alive healthz close |
        openssl s_client -quiet -connect "$http" >answers.http 2>/dev/null
    [[ $(grep -ao 'HTTP/1.1 [0-9]*' answers.http | xargs) == "HTTP/1.1 200 HTTP/1.1 401 HTTP/1.1 200" ]]
    stop_daemon
}

test_a_reload_takes_a_new_pair_and_keeps_the_old_after_a_bad_one() {
    start_with_tls
    make_pair second
    cp second.crt live.crt
    SSL_CERT_FILE=first.crt expect_status 1 lockstep console --data data --http "https://$http" reload
    expect_text err "live.crt and live.key"
    expect_text err "do not match"
    presents first

    # As Windows saves it.
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' second.key; } >live.key
    kill -HUP "$daemon"
    await reloaded
    presents second
    ! presents first || fail "the old certificate is still in use"
    stop_daemon
}

# closes_cleanly NAME ADDRESS: under that certificate, a WebSocket opens, and text closes it with 1003.
# shellcheck disable=SC2094
closes_cleanly() {
    : >said
    {
        printf 'GET / HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n'
        printf 'Connection: Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n'
        eventually grep -q "^HTTP/1.1 101" said
        printf '\x81\x81\0\0\0\0x'
    } | timeout 100 openssl s_client -quiet -verify_return_error -CAfile "$1.crt" -connect "$2" >>said 2>/dev/null
    [[ $(tail -c 4 said | od -An -tx1) == " 88 02 03 eb" ]]
}

test_the_websocket_port_has_a_certificate_of_its_own_which_a_reload_renews() {
    has openssl
    make_pair live
    start_daemon --websocket 127.0.0.1:0 --websocket-cert live.crt --websocket-key live.key \
        --websocket-url wss://example.com/play
    api 201 POST /v1/rooms '{"players": ["ann"]}'
    expect_json reply '.[0].websocket == "wss://example.com/play"'
    api 201 POST /v1/tickets '{"player": "bob"}'
    expect_json reply '.[0].websocket == "wss://example.com/play"'
    local websocket
    websocket=$(events listening | jq -r .websocket)
    closes_cleanly live "$websocket"
    ! curl --silent --noproxy '*' "http://$websocket/" || fail "it answers without TLS"
    make_pair live
    kill -HUP "$daemon"
    await reloaded
    closes_cleanly live "$websocket"
    eventually metric_is 'lockstep_refusals_total{reason="websocket_client"}' '. == 3'
    stop_daemon
}

test_a_pair_that_cannot_be_used_stops_the_start() {
    has openssl
    make_pair first
    local server=(lockstepd --data data --listen 127.0.0.1:0 --http 127.0.0.1:0)
    expect_status 2 "${server[@]}" --http-cert first.crt
    expect_text err "give both"
    expect_status 1 "${server[@]}" --http-cert first.crt --http-key absent.key
    expect_text err "absent.key"
    expect_status 1 "${server[@]}" --http-cert first.key --http-key first.crt
    expect_text err "as PEM"
}

# The client chooses the group, and the loop pays for it.
test_no_slow_key_exchange_is_offered() {
    has openssl
    make_pair live
    start_daemon --http-cert live.crt --http-key live.key \
        --websocket 127.0.0.1:0 --websocket-cert live.crt --websocket-key live.key
    local port
    for port in "$http" "$(events listening | jq -r .websocket)"; do
        expect_status 0 openssl s_client -groups X25519 -connect "$port" </dev/null
        expect_status 1 openssl s_client -groups ffdhe8192 -connect "$port" </dev/null
    done
    stop_daemon
}

# Those who have only dialled must not use up the descriptors that journals and workers need.
test_the_limit_on_descriptors_allows_for_a_crowd_at_the_websocket_port() {
    (($(ulimit -Hn) >= 8192)) || skip "the hard limit on descriptors is under 8192"
    ulimit -Sn 256
    start_daemon --max-players 4 --websocket 127.0.0.1:0
    (($(awk '/open files/ { print $4 }' "/proc/$daemon/limits") >= 1024 + 3 * 512))
    stop_daemon
}

run_tests "$@"
