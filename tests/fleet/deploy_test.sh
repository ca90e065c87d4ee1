#!/usr/bin/env bash
# What is in configs/deploy, against Agones's definitions, systemd and each other.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

deploy=$LOCKSTEP_SOURCE/configs/deploy

# conforms SCHEMA: checks the spec of the manifest on stdin.
conforms() {
    jq .spec >spec.json
    jsonschema -i spec.json "$1" 2>complaints
}

test_the_manifests_fit_the_definitions_with_no_unknown_field() {
    has yq && has jsonschema || return 0
    local definitions=${LOCKSTEP_TEST_DATA:-}/agones/crds.yaml.gz name
    [[ -f $definitions ]] || { echo "Skipped: LOCKSTEP_TEST_DATA has no agones/." && return; }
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
    has yq || return 0
    yq -c . "$deploy"/{fleet,autoscaler,allocation}.yaml >all
    # shellcheck disable=SC2016
    expect_json all '
        .[0].metadata.name as $fleet | .[0].spec.template.spec as $server | .[1].spec as $scaler
        | .[2].spec as $allocation
        | $scaler.fleetName == $fleet and $server.counters[$scaler.policy.counter.key] != null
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
    has systemd-analyze || return 0
    sed "s|/usr/local/bin|$LOCKSTEP_BIN|; s|/bin/kill|$(type -P true)|" "$deploy/lockstepd.service" >lockstepd.service
    expect_status 0 systemd-analyze verify --man=no ./lockstepd.service
    ! grep lockstepd.service err || fail "systemd has a complaint"
    expect_status 0 systemd-analyze security --offline=true --threshold=20 ./lockstepd.service
}

run_tests "$@"
