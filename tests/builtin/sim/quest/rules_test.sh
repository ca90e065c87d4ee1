#!/usr/bin/env bash
# What a wall hides, and which version of the rules some content plays by.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_a_wall_keeps_every_kind_of_thing_off_the_list() {
    content worlds.json <<'END'
{"empty": {"walls": [[[1, -2], [5, -2], [5, 2], [1, 2], [1, -2]]], "entities": [
  {"guid": 1, "interactable": 1001, "at": [2.2, 0], "facing": 180}, {"guid": 2, "template": "hermit", "at": [2, 1]},
  {"guid": 3, "template": "stall", "at": [2, -1]}, {"guid": 4, "template": "dummy", "at": [2, 0]}]}}
END
    run 'damage 4 999' 'tp 0.5 0' 'show list'
    expect '.rows == []'
    run 'tp 1.5 0' 'show list'
    expect '[.rows[].kind] | sort == ["drop", "gadget", "interactable", "npc"]'
}

test_a_closed_door_hides_what_is_behind_it_but_not_itself() {
    content worlds.json <<<'{"empty": {"entities": [{"guid": 1, "template": "locked_door", "at": [1, 0]},
        {"guid": 2, "interactable": 1002, "at": [1.8, 0]}]}}'
    local place
    for place in '1 2.45' '1 0.5' '0.6 1.9' '0 0'; do
        run "tp $place" 'show list'
        expect '[.rows[].guid] == [1]'
    done
    run 'give key 1' 'press interact' 'show list'
    expect '[.rows[].guid] == [2]'
    run 'show entity 1'
    expect '.barrier == null and .opening == [1, 2, 1, -2]'
}

test_what_hangs_on_a_wall_is_listed() {
    content worlds.json <<<'{"empty": {"walls": [[[-4, -5], [6, 5]]], "entities": [{"guid": 1, "interactable": 1002, "at": [1, 0]}]}}'
    run 'show list'
    expect '[.rows[].guid] == [1]'
}

# A folder that stands alone, with a chest behind a wall.
write_alone() {
    content templates.json <<<'{"hero": {}}'
    content interactables.csv <<<$'id,angle\n7,360'
    content worlds.json <<<'{"w": {"walls": [[[1, -2], [1, 2]]], "entities": [{"guid": 1, "interactable": 7, "at": [1.5, 0]}]}}'
}

play_alone() {
    expect_status "$1" lockstep sandbox --json --content content --world w <<<"$2"
}

test_content_of_rules_1_keeps_its_hash_and_its_rules() {
    write_alone
    expect_status 0 lockstep check --content content
    expect_text out "content 5cc651fa6244055ccc61a9e0cbb69650e5a1ce68ca75007bf433e5c0b810f250"
    play_alone 0 'show list'
    expect_json out '.[0].rows | length == 1'
    play_alone 1 'quest 1'
    expect_text out 'this match plays by rules version 1'
}

test_content_asks_for_rules_2_by_its_settings_or_by_using_them() {
    write_alone
    local file
    for file in 'settings.json:{"rules": 2}' 'levels.json:[{"level": 2, "experience": 5}]' \
        'templates/a.json:{"a": {"health": {"experience": 1}}}' \
        'templates/a.json:{"a": {"logic": [{"on": "hit", "do": {"heal": 1}}]}}' \
        'templates/a.json:{"a": {"health": {}, "brain": {"tree": {"type": "action", "class": "PlayAnimation", "animation": "x"}}}}'; do
        content "${file%%:*}" <<<"${file#*:}"
        play_alone 0 'show list'
        expect_json out '.[0].rows == []'
        rm "content/${file%%:*}"
    done
}

expect_served_by_rules() {
    expect_status 0 lockstep check --json --content builtin --content content
    expect_json out ".[0] | .rules == $1 and .warnings == 0"
}

test_the_shipped_content_is_served_by_rules_1_until_more_is_needed_but_tried_by_rules_2() {
    expect_status 0 lockstep check
    expect_text out "0 errors, 0 warnings; content 5cb008ef1bc4d858ea0bd30ecdb276617bcb4171bee855d5b0a361b541201426"
    content items.csv <<<$'id\n77'
    expect_served_by_rules 1
    run 'quest 1'
    content settings.json <<<'{"rules": 2}'
    expect_served_by_rules 2
}

test_old_content_that_clashes_with_the_hollow_still_plays() {
    content settings.json <<<'{"interactable_ids": [1, 5000]}'
    expect_status 0 lockstep check --content builtin --content content
    expect_text out '0 errors, 0 warnings'
    expect_status 0 lockstep sandbox --content builtin --content content <<<'step'
    expect_text err 'warning: this keeps the content to rules 1: '
}

# visit RULES COMMAND...: plays on from the save, by those rules.
visit() {
    content settings.json <<<"{\"rules\": $1}"
    printf '%s\n' "${@:2}" >script
    expect_status 0 lockstep sandbox --json --content content --world w --save progress script
}

test_each_rules_open_the_others_saves_and_rules_1_keep_what_they_do_not_know() {
    write_alone
    visit 1 'level 4' 'tp -9 0'
    [[ $(od -An -j4 -N1 -tu1 progress) -eq 1 ]]
    visit 2 'show player' 'quest 3 complete' 'tp -5 0'
    expect_json out '.[0] | .level == 4 and .x == 0'
    visit 1 'show player'
    expect_json out '.[0] | .completed == [] and .x == 0'
    visit 2 'show player'
    expect_json out '.[0] | .level == 4 and .completed == [3] and .x == -5'
}

test_a_snapshot_of_rules_1_is_still_shown_by_field() {
    expect_status 0 lockstep replay dump "$LOCKSTEP_SOURCE/tests/golden/rules1-arena.lsr"
    expect_text out 'status.frame 1800'
}

run_tests "$@"
