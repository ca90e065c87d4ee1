#!/usr/bin/env bash
# `lockstep tree`, and through it the meaning of each node.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

leaf() {
    printf '{"type": "leaf", "name": "%s", "script": "%s"}' "$1" "$2"
}

# node TYPE SETTINGS CHILD...
node() {
    local IFS=,
    printf '{"type": "%s", %s"children": [%s]}' "$1" "${2:+$2, }" "${*:3}"
}

# expect_trace TREE TICKS: a word for each tick, which is its status, the leaves ticked and, after
# a "-", those halted.
expect_trace() {
    local ticks found
    read -ra ticks <<<"$2"
    echo "$1" >tree.json
    found=$(lockstep tree trace tree.json --ticks ${#ticks[@]} | jq -rs 'map(.status +
        (.ticked | join("")) + (if .halted == [] then "" else "-" + (.halted | join("")) end)) | join(" ")')
    [[ $found == "$2" ]] || fail "$1 gives '$found', not '$2'"
}

test_composites_resume_or_start_again() {
    expect_trace "$(node sequence '' "$(leaf a S)" "$(leaf b RSF)")" "Rab Sb Fab"
    expect_trace "$(node selector '' "$(leaf a F)" "$(leaf b RFS)")" "Rab Fb Sab"
    expect_trace "$(node reactive_sequence '' "$(leaf a SRSF)" "$(leaf b R)")" "Rab Ra-b Rab Fa-b"
    expect_trace "$(node reactive_selector '' "$(leaf a FRFS)" "$(leaf b R)")" "Rab Ra-b Rab Sa-b"
}

test_a_parallel_decides_after_each_child() {
    local children=("$(leaf a R)" "$(leaf b FRS)" "$(leaf c R)")
    expect_trace "$(node parallel '' "${children[@]}")" "Fab-a Rabc Rabc Rac"
    expect_trace "$(node parallel '"success": "one"' "${children[@]}")" "Rabc Rac"
    expect_trace "$(node parallel '"success": "one", "failure": 1' "${children[@]}")" "Fab-a Rabc Sab-ac"
    expect_trace "$(node parallel '"success": 2' "$(leaf a F)" "$(leaf b RF)" "$(leaf c R)")" "Rabc Fb-c"
}

test_decorators_change_results_and_let_running_through() {
    expect_trace "$(node inverter '' "$(leaf a SFR)")" "Fa Sa Ra"
    expect_trace "$(node force_success '' "$(leaf a SFR)")" "Sa Sa Ra"
    expect_trace "$(node force_failure '' "$(leaf a SFR)")" "Fa Fa Ra"
}

test_repeaters_run_their_child_once_a_tick() {
    expect_trace "$(node repeat '"times": 2' "$(leaf a SRSSF)")" "Ra Ra Sa Ra Fa Ra"
    expect_trace "$(node repeat '' "$(leaf a SSSF)")" "Ra Ra Ra Fa"
    expect_trace "$(node until_failure '' "$(leaf a SRF)")" "Ra Ra Sa"
    expect_trace "$(node until_success '' "$(leaf a FRS)")" "Ra Ra Sa"
    expect_trace "$(node until_success '"times": 2' "$(leaf a F)")" "Ra Fa Ra"
    expect_trace "$(node limit '"times": 2' "$(leaf a RSF)")" "Ra Sa Fa F F"
}

test_timers_count_from_entry_and_a_cooldown_runs_on_unticked() {
    local tenth='"seconds": 0.1'
    expect_trace "$(node timeout "$tenth" "$(leaf a R)")" "Ra Ra Ra F-a Ra Ra Ra F-a"
    expect_trace "$(node delay "$tenth" "$(leaf a S)")" "R R R Sa R R R Sa"
    expect_trace "$(node wait "$tenth")" "R R R S R"
    expect_trace "$(node cooldown "$tenth" "$(leaf a RS)")" "Ra Sa F F Ra Sa"
    expect_trace "$(node reactive_selector '' "$(leaf a FSSF)" "$(node cooldown "$tenth" "$(leaf b S)")")" "Sab Sa Sa Sab Fa"
    expect_trace "$(node reactive_selector '' "$(leaf a FFSFFFF)" "$(node wait "$tenth")")" "Ra Ra Sa Ra Ra Ra Sa"
}

test_a_subtree_is_found_by_name() {
    expect_trace "{\"main\": $(node inverter '' '{"type": "subtree", "tree": "part"}'), \"part\": $(leaf a RS)}" "Ra Fa"
}

test_the_games_leaves_follow_a_script_or_succeed() {
    expect_trace "$(node reactive_sequence '' '{"type": "condition", "class": "HasTarget"}' \
        '{"type": "action", "class": "Flee", "script": "RF"}')" "RHasTargetFlee FHasTargetFlee"
}

test_a_random_selector_follows_its_weights_and_stays_with_a_running_child() {
    node random_selector '"weights": [3, 0, 1]' "$(leaf a RS)" "$(leaf b RS)" "$(leaf c RS)" >tree.json
    expect_status 0 lockstep tree trace tree.json --ticks 4000
    # shellcheck disable=SC2016
    expect_json out 'map(.ticked[0]) as $all | ([range(0; 4000; 2) | $all[.] == $all[. + 1]] | all) and
        ($all | group_by(.) | map(length) | length == 2 and .[0] > 2850 and .[0] < 3150)'
}

test_a_faulty_tree_is_refused_and_an_unfinished_one_is_shown() {
    node sequence '' '{"type": "action", "class": "Flea"}' "$(node inverter '')" >tree.json
    expect_status 1 lockstep tree trace tree.json
    expect_text err "tree.json:1: unknown action 'Flea'; did you mean 'Flee'?"
    expect_status 0 lockstep tree show tree.json
    expect_text err "tree.json:1: warning: inverter has no children"
    expect_text out "    action Flea"
    expect_status 1 lockstep tree show tree.json --tree trea
    expect_text err "did you mean 'tree'?"
    expect_status 1 lockstep tree show nowhere.json
    echo "{\"type\": \"inverter\", \"children\": $(leaf a S)}" >tree.json
    expect_status 1 lockstep tree trace tree.json
    diff - err <<<"tree.json:1: children is an object; use a list, [ ... ]"
}

test_a_behavior3_export_is_translated() {
    cat >tree.b3 <<'END'
{"data": {"trees": [
  {"id": "1", "title": "main", "root": "a", "nodes": {
    "a": {"name": "Priority", "children": ["b", "c", "e"]},
    "b": {"name": "HasTarget"},
    "c": {"name": "MaxTime", "properties": {"maxTime": 1500}, "child": "d"},
    "d": {"name": "Flee", "properties": {"distance": "8", "from": "$home"}},
    "e": {"name": "2"},
    "f": {"name": "Runner"}}},
  {"id": "2", "title": "rest", "root": "a", "nodes": {
    "a": {"name": "Repeater", "properties": {"maxLoop": -1}, "child": "b"},
    "b": {"name": "Wait", "properties": {"milliseconds": 100}}}}]}}
END
    expect_status 0 lockstep tree show tree.b3
    expect_text err "tree.b3:8: warning: the node 'Runner' is not connected"
    diff - out <<'END'
main:
  reactive_selector
    condition HasTarget
    timeout seconds=1.5
      action Flee distance=8 from="$home"
    subtree tree="rest"
rest:
  repeat
    wait seconds=0.1
END
    mkdir -p content/trees
    cp tree.b3 content/trees
    expect_status 0 lockstep check --content builtin --content content
}

test_a_kunpocc_export_is_translated_and_its_json_reads_back() {
    cat >tree.json <<'END'
{"main": [
  {"id": "a", "className": "RandomSelector", "parameters": {}, "children": ["b", "d"]},
  {"id": "c", "className": "WaitTicks", "parameters": {"_max": 3}, "children": []},
  {"id": "b", "className": "LimitTime", "parameters": {"_max": 2}, "children": ["c"]},
  {"id": "d", "className": "WeightDecorator", "parameters": {"_weight": 0}, "children": ["e"]},
  {"id": "e", "className": "Flee", "parameters": {"_distance": 3}, "children": []}]}
END
    expect_trace "$(<tree.json)" "R R S R R S"
    expect_trace "$(lockstep tree show --json tree.json)" "R R S R R S"
}

# limit_ticks PARAMETERS WAIT: a kunpocc tree, whose child succeeds on its tick number WAIT.
limit_ticks() {
    echo '{"main": [{"id": "a", "className": "LimitTicks", "parameters": '"$1"', "children": ["b"]},
        {"id": "b", "className": "WaitTicks", "parameters": {"_max": '"$2"'}}]}'
}

test_kunpoccs_limit_counts_ticks_afresh_at_each_entry() {
    expect_trace "$(limit_ticks '{"_max": 2}' 2)" "R S R S R S"
    expect_trace "$(limit_ticks '{"_max": 2}' 3)" "R R F R R F"
    expect_trace "$(limit_ticks '{}' 1)" "S S S"
    expect_trace "$(limit_ticks '{}' 2)" "R F R F"
}

test_real_exports_are_shown_and_their_own_leaves_named() {
    has_data
    expect_status 0 lockstep tree show "$LOCKSTEP_TEST_DATA/trees/b3_project.b3"
    expect_text out 'subtree tree="tree1"'
    expect_status 0 lockstep tree show "$LOCKSTEP_TEST_DATA/trees/b3_tree.json"
    expect_text out "limit times=2"
    expect_status 0 lockstep tree show "$LOCKSTEP_TEST_DATA/trees/kunpo_bt_config.json"
    expect_text out "timeout seconds=3"
    mkdir content
    cp -r "$LOCKSTEP_TEST_DATA/trees" content
    chmod -R u+w content
    rm content/trees/conformance.json
    expect_status 1 lockstep check --content builtin --content content
    for name in Log BTAnimation BTConditionRandom; do
        expect_text out "unknown action '$name'"
    done
}

test_the_manuals_first_example_runs() {
    local manual=$LOCKSTEP_SOURCE/docs/trees.md
    block() {
        awk -v wanted="$1" '/^```/ { inside = !inside; count += inside; next } inside && count == wanted' "$manual"
    }
    mkdir -p mine/trees
    block 1 >mine/trees/coward.json
    block 2 >mine/templates.json
    expect_status 0 bash -ec "$(block 3)"
    expect_text out '"halted":["Patrol"]'
    expect_text out ">     action Flee"
}

test_every_conformance_case_matches_tick_for_tick() {
    has_data
    local cases=$LOCKSTEP_TEST_DATA/trees/conformance.json count=0 ticks tree
    mkdir nothing
    while read -r ticks tree; do
        echo "$tree" >tree.json
        lockstep tree trace --content nothing --ticks "$ticks" tree.json
        count=$((count + 1))
    done < <(jq -r '.cases[] | "\(.ticks | length) \(.tree | tojson)"' "$cases") >found
    ((count == 300))
    jq -c '.cases[].ticks[]' "$cases" | diff - found
}

run_tests "$@"
