#!/usr/bin/env bash
# What logic, trees and the console can do with items, quests, levels, places and health.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

# on_use ACTIONS [MORE OF THE WORLD]: choosing the lever ahead of the player does them.
on_use() {
    content templates.json <<<'{"lever": {"gadget": {"plugins": {"option": {"in_combat": true}}}}}'
    content worlds.json <<END
{"empty": {"groups": {"g": {"entities": [{"guid": 1, "template": "lever", "at": [1, 0]}],
  "logic": [{"on": "interacted", "entity": 1, "do": $1}]}}${2:+, $2}}}
END
}

test_give_and_take_change_the_bag_and_take_stops_at_nothing() {
    on_use '[{"take": 5, "count": 3}, {"give": 1, "count": 7}, {"give": 2}]'
    run 'give flower 4' 'press interact' 'show player'
    expect '.bag == {"5": 1, "1": 7, "2": 1}'
    run 'press interact' 'press interact' 'show player'
    expect '.bag == {"1": 21, "2": 3}'
    run 'show cues'
    expect '[.cues[] | select(.kind == "item_taken").text] == ["Gave flower", "Gave flower"]'
}

test_a_completed_quest_is_remembered_and_given_again_only_on_purpose() {
    content quests.csv <<<$'任务ID,名字,目标\n7,Herbs,Pick three.'
    on_use '{"if": {"quest": 7}, "then": {"complete": 7}, "else": {"quest": 7}}' '"logic": [
        {"on": "quest_completed", "value": 7, "do": {"reward": 1}},
        {"on": "entered", "if": {"completed": 7}, "do": {"quest": 7, "again": true}}],
        "regions": {"r": {"at": [9, 0], "radius": 1}}'
    run 'tp 9 0' 'tp 0 0' 'press interact' 'show player'
    expect '.quests == [7] and .completed == [] and .quest_log == [{"id": 7, "name": "Herbs", "goal": "Pick three."}]'
    run 'press interact' 'press interact' 'show player'
    expect '.quests == [] and .completed == [7] and .bag == {"1": 3}'
    run 'tp 9 0' 'show player'
    expect '.quests == [7] and .completed == []'
    run 'show cues'
    expect '[.cues[] | select(.kind | startswith("quest")).text] == ["New quest Herbs", "Completed Herbs", "New quest Herbs"]'
}

test_experience_from_logic_kills_and_drops_leads_to_a_level_that_opens_a_shrine() {
    content levels.csv <<<$'level,experience\n2,10\n3,25\n5,1000'
    content drops.csv <<<$'id,experience\n9,6'
    on_use '{"experience": 12}' '"entities": [{"guid": 2, "interactable": 1005, "at": [20, 0], "facing": 180},
        {"guid": 3, "template": "dummy", "at": [9, 9], "with": {"health": {"experience": 7, "drop": 9}}}],
        "logic": [{"on": "level_up", "value": 3, "do": {"give": 2}}]'
    run 'press interact' 'tp 18.5 0' 'press interact' 'show cues'
    expect 'cues("level_up") == [2] and cues("level_too_low") == [3]'
    run 'damage 3 200' 'show player'
    expect '.level == 3 and .experience == 25 and .next_level_at == 1000 and .bag == {"2": 1}'
    run 'press interact' 'step 60' 'sia 2'
    expect '.rows[] | select(.guid == 2).used'
}

test_a_level_from_logic_only_raises_and_one_from_the_console_starts_afresh() {
    on_use '{"level": 3}'
    run 'press interact' 'show player'
    expect '.level == 3 and .experience == 300'
    run 'experience 700' 'press interact' 'show player'
    expect '.level == 5 and .experience == 1000'
    run 'level 1' 'experience 1' 'show player'
    expect '.level == 1 and .experience == 1'
}

test_teleport_moves_the_player_everyone_or_a_target() {
    options --players 2
    on_use '[{"teleport": "cellar", "facing": 90}, {"teleport": [5, 6], "entity": 2}]' '
        "regions": {"cellar": {"box": [[40, 40], [44, 50]]}},
        "entities": [{"guid": 2, "template": "dummy", "at": [9, 9]}],
        "logic": [{"on": "night", "do": {"teleport": [-3, 0], "for": "all"}}]'
    run 'press interact' 'show player'
    expect '[.x, .y, .facing] == [42, 45, 90]'
    run 'show entity 2'
    expect '[.x, .y] == [5, 6]'
    run 'use 1' 'show player'
    expect '.x == 0'
    run 'time 23:00' 'show player'
    expect '.x == -3'
}

test_inside_asks_where_that_player_is_and_not_where_others_are() {
    options --players 2
    on_use '{"if": {"inside": "near"}, "then": {"give": 1}}' '"regions": {"near": {"at": [0, 0], "radius": 0.5}}'
    run 'press interact' 'show player'
    expect '.bag == {"1": 1}'
    run 'use 1' 'tp 1 1' 'press interact' 'show player'
    expect '.bag == {}'
}

test_a_trap_hurts_and_a_spring_heals() {
    content worlds.json <<'END'
{"empty": {"regions": {"trap": {"at": [5, 0], "radius": 1}, "spring": {"at": [9, 0], "radius": 1}}, "logic": [
  {"on": "entered", "region": "trap", "do": {"damage": 60}}, {"on": "entered", "region": "spring", "do": {"heal": 25}}]}}
END
    run 'tp 5 0' 'tp 9 0' 'show player'
    expect '.health == 65'
    run 'tp 5 0' 'tp 0 0' 'tp 5 0' 'show player'
    expect '.action == "dead"'
}

test_damage_reaches_a_subject_and_unloaded_targets_and_credits_the_player() {
    on_use '{"damage": 150, "tag": "foe", "group": "world"}' '"blocks": {"far": {"area": {"at": [500, 0], "radius": 9}}},
        "entities": [{"guid": 2, "template": "dummy", "at": [500, 0], "tag": "foe"}, {"guid": 3, "template": "dummy", "at": [9, 9]}],
        "logic": [{"on": "hit", "entity": 3, "do": {"heal": 4, "for": "subject"}}]'
    run 'damage 3 10' 'show entity 3'
    expect '.health == 194'
    run 'press interact' 'show entity 2'
    expect '.status == "unloaded" and .health == 50'
    run 'press interact' 'show player'
    expect '.score == 1'
}

test_the_console_kills_as_the_selected_player_and_leaves_them_out_of_combat() {
    options --players 2
    content worlds.json <<<'{"empty": {"entities": [{"guid": 1, "template": "dummy", "at": [3, 3]}],
        "logic": [{"on": "died", "entity": 1, "do": {"reward": 1}}]}}'
    run 'use 1' 'damage 1 9999' 'step 2' 'show player'
    expect '.bag == {"1": 3} and .score == 1 and (.in_combat | not)'
}

test_the_console_gives_completes_and_forgets_quests() {
    content quests.csv <<<$'id,name,goal\n1,The dammed river,Open the sluice.'
    content templates.json <<<'{"a": {"logic": [{"on": "hit", "do": {"complete": 1}}]}}'
    run 'quest 1' 'quest 8 give' 'quest 8 complete' 'show player'
    expect '.quests == [1] and .completed == [8] and (.text | contains("quest 1 The dammed river: Open"))'
    run 'quest 8' 'quest 1 forget' 'show player'
    expect '.quests == [8] and .completed == []'
    expect_refusal 'quest 8 abandon' 'use give, complete or forget'
}

test_the_console_sets_variables_and_logic_hears_it() {
    content worlds.json <<<'{"empty": {"variables": {"top": 0}, "groups": {"b": {"variables": {"n": 0}},
        "a": {"variables": {"n": 0, "own": 0}, "sets": {"s": false},
              "logic": [{"on": "variable_changed", "variable": "n", "value": -4, "do": {"reward": 1}}]}}}}'
    run 'set a.n -4' 'set own 2' 'set top 9' 'show group a'
    expect '.variables == {"n": -4, "own": 2}'
    run 'show player'
    expect '.bag == {"1": 3}'
    expect_refusal 'set n 1' "2 groups have a variable 'n'; write GROUP.n"
    expect_refusal 'set topp 1' "did you mean 'top'?"
    expect_refusal 'set a.s 1' "this world has no variable 'a.s'"
}

test_a_drops_count_may_be_a_range() {
    content drops.csv <<<$'id,item,count,max_count\n9,1,2-4,\n9,2,0 ~ 1,\n9,4,1,2'
    content worlds.json <<<'{"empty": {"logic": [{"on": "joined", "do": {"timer": "t", "seconds": 0, "repeat": true}},
        {"on": "timer", "do": {"reward": 9}}]}}'
    run 'step 1000' 'show player'
    expect '(.bag["1"] | near(3000; 90)) and (.bag["2"] | near(500; 60)) and (.bag["4"] | near(1500; 60))'
}

test_a_hit_pushes_a_gadget_as_far_as_a_wall_and_it_stays_there() {
    content templates.json <<<'{"crate": {"gadget": {"push": 2, "plugins": {"blocker": {"width": 1}}}}}'
    content worlds.json <<'END'
{"empty": {"walls": [[[4.4, -5], [4.4, 5]]], "regions": {"plate": {"at": [4, 0], "radius": 0.5}},
  "blocks": {"b": {"area": {"at": [0, 0], "radius": 9}}},
  "entities": [{"guid": 1, "template": "crate", "at": [1, 0]}, {"guid": 2, "template": "rock", "at": [1, 0.5]}],
  "logic": [{"on": "arrived", "in": "plate", "do": {"reward": 1}}]}}
END
    run 'press attack' 'step 40' 'show entity 1'
    expect '.x == 3 and (.barrier[0] | near(3)) and .health == null'
    run 'show entity 2'
    expect '.x == 1 and .health < .max_health'
    run 'tp 2 0 0' 'press attack' 'step 40' 'show player'
    expect '.bag == {"1": 3}'
    run 'tp 500 0' 'tp 0 0' 'show entity 1'
    expect '.x | near(4)'
}

test_a_tree_tests_variables_and_quests_and_plays_an_animation() {
    content trees/greeter.json <<'END'
{"type": "reactive_selector", "children": [
  {"type": "reactive_sequence", "children": [{"type": "condition", "class": "VariableIs", "variable": "mood", "value": 2},
    {"type": "action", "class": "PlayAnimation", "animation": "dance", "seconds": 9}]},
  {"type": "reactive_sequence", "children": [{"type": "condition", "class": "VariableAtLeast", "group": "far", "variable": "mood"},
    {"type": "action", "class": "PlayAnimation", "animation": "mine"}]},
  {"type": "reactive_sequence", "children": [{"type": "condition", "class": "HasQuest", "quest": 1},
    {"type": "action", "class": "PlayAnimation", "animation": "wave"}]},
  {"type": "reactive_sequence", "children": [{"type": "condition", "class": "HasCompleted", "quest": 1},
    {"type": "action", "class": "PlayAnimation", "animation": "bow"}]}]}
END
    content worlds.json <<'END'
{"empty": {"variables": {"mood": 0}, "groups": {"far": {"variables": {"mood": 0}},
  "near": {"entities": [{"guid": 1, "template": "hermit", "at": [1, 0], "with": {"health": {}, "brain": {"tree": "greeter"}}}]}}}}
END
    local step
    for step in 'press interact:idle' 'quest 1:wave' 'quest 1 complete:bow' 'set far.mood 5:mine' 'set mood 2:dance'; do
        run "${step%:*}" 'step 5' 'show entity 1'
        expect ".animation == \"${step#*:}\""
    done
    expect '.animation_frame == 5'
}

run_tests "$@"
