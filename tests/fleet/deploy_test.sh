#!/usr/bin/env bash
# What is in configs/deploy, against Agones's definitions, systemd and each other.
# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

deploy=$LOCKSTEP_SOURCE/configs/deploy

# conforms SCHEMA: checks the spec of the manifest on stdin.
conforms() {
    jq .spec >spec.json
    jsonschema -i spec.json "$1" 2>complaints
}

test_the_manifests_fit_the_definitions_with_no_unknown_field() {
    has yq jsonschema
    has_data
    local definitions=$LOCKSTEP_TEST_DATA/agones/crds.yaml.gz name
    gzip -dc "$definitions" | yq -c . >definitions.json
    for name in fleet autoscaler; do
        yq . "$deploy/$name.yaml" >manifest.json
        jq --slurpfile manifest manifest.json '
            select(.spec.names.kind == $manifest[0].kind) | .spec.group as $group | .spec.versions[]
            | select($group + "/" + .name == $manifest[0].apiVersion)
            | .schema.openAPIV3Schema.properties.spec + {"$schema": "http://json-schema.org/draft-04/schema#"}
            | walk(if type == "object" and .type == "object" and .properties
                   then .additionalProperties //= false else . end)' definitions.json >schema.json
        conforms schema.json <manifest.json || fail "$name.yaml: $(cat complaints)"
        ! jq '.spec.misspelt = 1' manifest.json | conforms schema.json || fail "the schema takes anything"
    done
}

test_the_manifests_agree_with_each_other_and_with_the_image() {
    has yq
    yq -c . "$deploy"/{fleet,autoscaler,allocation}.yaml >all
    # shellcheck disable=SC2016
    expect_json all '
        .[0].metadata.name as $fleet | .[0].spec.template.spec as $server | .[1].spec as $scaler
        | .[2].spec as $allocation
        | $scaler.fleetName == $fleet and $scaler.policy.buffer.bufferSize == 2
        and (.[0].spec | has("replicas") | not) and $server.eviction.safe == "OnUpgrade"
        and $server.counters.rooms.capacity == $server.lists.matches.capacity
        and $allocation.counters == {rooms: {action: "Increment", amount: 1}}
        and ($allocation.lists.matches.addValues | length) == 1
        and all($allocation.selectors[]; .matchLabels["agones.dev/fleet"] == $fleet)'
    expect_text "$LOCKSTEP_SOURCE/Dockerfile" \
        "LOCKSTEP_LISTEN=0.0.0.0:$(jq -s '.[0].spec.template.spec.ports[0].containerPort' all)"
    lockstepd --help >help
    local variable
    for variable in $(jq -rs '.[0] | .. | .env? // empty | .[].name' all); do
        expect_text help "--$(tr 'A-Z_' 'a-z-' <<<"${variable#LOCKSTEP_}") "
    done
}

test_systemd_finds_the_unit_sound_and_hardened() {
    has systemd-analyze
    sed "s|/usr/local/bin|$LOCKSTEP_BIN|; s|/bin/kill|$(type -P true)|" "$deploy/lockstepd.service" >lockstepd.service
    expect_status 0 systemd-analyze verify --man=no ./lockstepd.service
    ! grep lockstepd.service err || fail "systemd has a complaint"
    expect_status 0 systemd-analyze security --offline=true --threshold=20 ./lockstepd.service
}

test_the_daemon_tells_systemd_what_the_unit_waits_for() {
    has python3
    expect_text "$deploy/lockstepd.service" Type=notify
    expect_text "$deploy/lockstepd.service" WatchdogSec=
    python3 -uc 'import socket
notify = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
notify.bind("notify")
while True: print(notify.recv(99).decode())' >told &
    eventually test -S notify
    NOTIFY_SOCKET=$PWD/notify WATCHDOG_USEC=200000 start_daemon --world empty
    eventually grep -q WATCHDOG told
    stop_daemon TERM
    eventually grep -q STOPPING told
    [[ $(uniq told | xargs) == "READY=1 WATCHDOG=1 STOPPING=1" ]]
}

run_tests "$@"
