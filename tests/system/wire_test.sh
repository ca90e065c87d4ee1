#!/usr/bin/env bash
# The daemon's port, as docs/wire.md describes it, and over IPv6.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

# outside_client FEATURES: plays alone, and leaves what it saw in ./seen.
outside_client() {
    has zstd
    /usr/bin/python3 -c 'import dissononce' 2>/dev/null || skip "python3-dissononce is not installed"
    start_daemon "${in_step[@]}" --listen '[::1]:0' --room-size 1
    /usr/bin/python3 "$LOCKSTEP_SOURCE/tests/system/outside_client.py" "${udp##*:}" "$1" >seen
    await room_ended
    expect_json seen '.[0] | .protocol == 2 and .hz == 30 and .grace_ms == 3600000 and
        .joined == "outsider" and .held == 20'
    expect_json seen ".[0].key == $(events listening | jq .server_key)"
    stop_daemon
}

test_a_client_on_another_noise_plays_with_no_features() {
    outside_client 0
    expect_json seen '.[0] | .features == 0 and .blocks == 0'
}

test_a_client_on_another_noise_plays_with_features_that_the_server_lacks() {
    outside_client 255
    local aes=0
    ! grep -qw pclmulqdq /proc/cpuinfo || aes=8
    expect_json seen ".[0] | .features == 39 + $aes and .blocks > 0"
}

test_every_port_and_a_ticket_take_ipv6() {
    start_daemon "${in_step[@]}" --listen '[::1]:0' --http '[::1]:0' --world arena --match-frames 30
    [[ $udp == '[::1]:'* && $http == '[::1]:'* ]] || fail "it listens on $udp and $http"
    open_room '{"players": ["ann"]}'
    expect_status 0 lockstep bots "${tickets[@]}"
    expect_status 0 lockstep console --http "$http" --data data <<<status
    stop_daemon
}

run_tests "$@"
