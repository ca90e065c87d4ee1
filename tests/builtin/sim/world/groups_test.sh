#!/usr/bin/env bash
# Groups: activation, resources and rollback.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_a_group_comes_and_goes_as_a_whole_and_time_stands_still_for_it_meanwhile() {
    content worlds.json <<<'{"empty": {}}'
    content groups/fair.json <<'END'
{"fair": {"world": "empty", "active": false, "variables": {"rings": 0, "nights": 0, "stops": 0},
  "entities": [{"guid": 1, "template": "dummy", "at": [5, 0]}, {"guid": 2, "interactable": 1002, "at": [1, 0]}],
  "logic": [{"on": "activated", "once": true, "do": [{"wait": 1}, {"add": "rings"}]},
    {"on": "night", "do": {"add": "nights"}}, {"on": "deactivated", "do": {"add": "stops"}}]}}
END
    run 'sia 10'
    expect '.rows == []'
    run 'group FAIR Activate' 'damage 1 30' 'group fair deactivate' 'time 21:00' 'step 100'
    run 'show group fair'
    expect '.status == "inactive" and .variables == {rings: 0, nights: 0, stops: 1} and [.entities[].status] == ["absent", "absent"]'
    run 'group fair activate' 'step 27' 'show group fair'
    expect '.variables.rings == 0'
    run 'step 1' 'show entity 1'
    expect '.health == 170'
    run 'show group fair'
    expect '.active and .variables.rings == 1'
}

test_of_two_groups_that_compete_the_higher_holds_the_resource() {
    content worlds.json <<'END'
{"empty": {"logic": [{"on": "night", "do": {"finish": "siege"}}], "groups": {
  "market": {"resource": "square", "priority": 1, "entities": [{"guid": 1, "template": "stall", "at": [5, 0]}]},
  "bazaar": {"resource": "square", "priority": 1, "active": false},
  "siege": {"resource": "square", "priority": 2, "active": false},
  "elsewhere": {"resource": "bridge"}}}}
END
    run 'group bazaar activate' 'show group bazaar'
    expect '.status == "waiting"'
    run 'show entity 1' 'group siege activate' 'show group market'
    expect '.status == "waiting" and .entities[0].status == "absent"'
    run 'show group elsewhere'
    expect '.status == "active"'
    run 'group bazaar deactivate' 'group siege deactivate' 'show entity 1' 'group siege activate'
    run 'time 21:00' 'show group market'
    expect '.status == "active"'
    run 'group siege reset' 'show group market'
    expect '.status == "waiting"'
}

test_an_abandoned_group_rolls_back_to_its_last_checkpoint_once_its_patience_is_over() {
    options --players 2
    content worlds.json <<'END'
{"empty": {"groups": {"trial": {"area": "hall", "abandon_seconds": 2, "variables": {"kills": 0},
  "regions": {"hall": {"at": [0, 0], "radius": 10}},
  "entities": [{"guid": 1, "template": "dummy", "at": [5, 0]}, {"guid": 2, "template": "dummy", "at": [7, 0]}],
  "logic": [{"on": "died", "do": {"add": "kills"}}, {"on": "died", "entity": 1, "do": {"checkpoint": "trial"}},
    {"on": "died", "entity": 2, "do": [{"wait": 20}, {"cue": "late"}]}, {"on": "rolled_back", "do": {"cue": "again"}}]}}}}
END
    run 'damage 1 200' 'damage 2 200' 'tp 50 0' 'step 100' 'use 1' 'tp 50 0' 'step 50' 'tp 0 0'
    run 'step 100' 'show group trial'
    expect '.variables.kills == 2'
    run 'tp 50 0' 'step 60' 'show group trial'
    expect '.variables.kills == 1 and [.entities[].status] == ["gone", "active"]'
    run 'step 600' 'show cues'
    expect '(cues("again") | length) == 1 and cues("late") == []'
    run 'group trial reset' 'show group trial'
    expect '.variables.kills == 0 and [.entities[].status] == ["active", "active"]'
}

test_what_a_group_summons_is_the_groups_and_goes_when_that_rolls_back_or_stops() {
    content worlds.json <<'END'
{"empty": {"groups": {"den": {"area": "a", "regions": {"a": {"at": [0, 0], "radius": 10}}, "variables": {"deaths": 0},
  "logic": [{"on": "died", "do": {"add": "deaths"}}],
  "entities": [{"guid": 1, "template": "dummy", "at": [5, 0], "with": {"brain": {"tree": {"type": "wait", "seconds": 9},
    "triggers": [{"below": 50, "do": [{"class": "Summon", "template": "dummy", "count": 2}]}]}}}]}}}}
END
    run 'damage 1 150' 'step 10' 'damage 1000001000 200' 'show group den'
    expect '.variables.deaths == 1'
    run 'show entity 1000001001'
    expect '.group == "den"'
    run 'spawn dummy' 'tp 50 0'
    expect_refusal 'show entity 1000001001' 'no entity'
    run 'show entity 1000001003' 'tp 0 0' 'damage 1 150' 'step 10' 'show entity 1000001004'
    run 'group den deactivate'
    expect_refusal 'show entity 1000001004' 'no entity'
}

test_a_gadget_that_rolls_back_does_not_pay_twice_until_it_is_reset() {
    content worlds.json <<'END'
{"empty": {"groups": {"vault": {"area": "a", "regions": {"a": {"at": [0, 0], "radius": 10}},
  "entities": [{"guid": 1, "template": "chest", "at": [1, 0], "with": {"gadget": {"state": "closed"}}}]}}}}
END
    run 'press interact' 'step 100' 'tp 50 0' 'tp 0 0' 'press interact' 'show entity 1'
    expect '.state == "open"'
    run 'show player'
    expect '.bag["1"] == 20'
    run 'group vault reset' 'press interact' 'show player'
    expect '.bag["1"] == 40'
}

test_a_gadget_pays_each_time_that_it_comes_round_in_ordinary_play() {
    content templates.json <<'END'
{"well": {"gadget": {"states": {"full": "dry", "dry": "full"}, "plugins": {"option": {"in": "full", "to": "dry"},
  "drop": {"in": "dry", "drop": 1}, "timer": {"in": "dry", "seconds": 1, "to": "full"}}}}}
END
    content worlds.json <<'END'
{"empty": {"groups": {"g": {"area": "a", "regions": {"a": {"at": [0, 0], "radius": 10}},
  "entities": [{"guid": 1, "template": "well", "at": [1, 0]}], "logic": [{"on": "timer", "do": {"checkpoint": "g"}}]}}}}
END
    run 'press interact' 'step 40' 'tp 50 0' 'tp 0 0' 'press interact' 'show player'
    expect '.bag["1"] == 6'
}

test_a_rollback_gives_timers_and_respawns_the_time_that_they_had_at_the_checkpoint() {
    content templates.json <<'END'
{"bomb": {"gadget": {"states": {"lit": "out", "out": []}, "plugins": {"timer": {"in": "lit", "seconds": 10, "to": "out"}}}}}
END
    content worlds.json <<'END'
{"empty": {"groups": {"g": {"area": "a", "regions": {"a": {"at": [0, 0], "radius": 10}},
  "entities": [{"guid": 1, "template": "bomb", "at": [1, 0]}, {"guid": 2, "template": "dummy", "at": [5, 0], "respawn_seconds": 7}],
  "logic": [{"on": "died", "do": {"checkpoint": "g"}}]}}}}
END
    run 'step 90' 'damage 2 200' 'step 600' 'tp 50 0' 'step 200' 'show group g'
    expect '.entities[0].state == "lit" and .entities[1].status == "gone"'
    run 'step 15' 'show group g'
    expect '.entities[0].state == "out" and .entities[1].status == "active"'
}

test_a_once_only_blueprint_that_was_waiting_at_the_checkpoint_still_comes_to_its_end() {
    content worlds.json <<'END'
{"empty": {"groups": {"g": {"area": "a", "regions": {"a": {"at": [0, 0], "radius": 10}}, "variables": {"begun": 0, "ended": 0},
  "logic": [{"on": "night", "once": true, "do": [{"add": "begun"}, {"wait": 2}, {"add": "ended"}]},
    {"on": "weather", "do": {"checkpoint": "g"}}]}}}}
END
    run 'time 21:00' 'weather rain' 'tp 50 0' 'step 60' 'show group g'
    expect '.variables == {begun: 1, ended: 1}'
    run 'weather clear' 'tp 0 0' 'tp 50 0' 'step 100' 'show group g'
    expect '.variables == {begun: 1, ended: 1}'
}

test_a_group_that_stops_under_a_players_feet_is_abandoned_only_if_they_have_gone_when_it_runs_again() {
    options --world valley
    run 'tp 100 60' 'press interact' 'step 60' 'group sluice deactivate' 'step 10'
    run 'group sluice activate' 'show entity 900501'
    expect '.progress == 20'
    run 'group sluice deactivate' 'tp 85 34' 'group sluice activate' 'show group sluice'
    expect '.entities[0].progress == 0'
}

test_the_commands_name_their_mistakes() {
    options --world valley
    expect_refusal 'group sluce activate' "no group 'sluce'; did you mean 'sluice'?"
    expect_refusal 'group sluice start' 'use activate, deactivate or reset'
    expect_refusal 'group world deactivate' 'always runs'
    expect_refusal 'time 25:00' 'HH:MM'
    expect_refusal 'weather ran' "did you mean 'rain'?"
    expect_refusal 'pause' 'the sandbox has none'
}

run_tests "$@"
