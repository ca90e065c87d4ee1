#!/usr/bin/env bash
# The clock, the weather and sound.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

test_the_clock_runs_and_raises_the_minute_dusk_and_dawn() {
    content worlds.json <<'END'
{"empty": {"clock": {"start": "19:00", "day_seconds": 240, "dusk": "20:00", "dawn": "01:00"}, "logic": [
  {"on": "day", "do": {"cue": "t", "value": "day"}}, {"on": "night", "do": {"cue": "t", "value": "night"}},
  {"on": "time", "at": "00:00", "do": {"cue": "t", "value": "midnight"}}]}}
END
    run 'step 1800' 'show cues'
    expect '[.cues[] | select(.kind == "t") | [.frame, .value]] == [[1, "day"], [300, "night"], [1500, "midnight"], [1800, "day"]]'
}

test_the_weather_changes_by_itself_to_kinds_that_have_a_weight() {
    content worlds.json <<'END'
{"empty": {"weather": {"start": "fog", "kinds": {"sun": {"seconds": 2}, "fog": {"seconds": [1, 1]}, "hail": {"weight": 0}}},
  "logic": [{"on": "weather", "weather": "sun", "do": {"cue": "t", "value": "sun"}},
    {"on": "weather", "weather": "fog", "do": {"cue": "t", "value": "fog"}}]}}
END
    run 'step 130' 'weather hail' 'step 300' 'show cues'
    expect '[.cues[] | select(.kind == "t") | [.frame, .value]] == [[1, "fog"], [30, "sun"], [90, "fog"], [120, "sun"]]'
}

test_striking_a_rock_alerts_the_monsters_in_earshot_which_rain_shortens() {
    content worlds.json <<'END'
{"empty": {"sound": {"in_weather": {"rain": 50}}, "entities": [{"guid": 1, "template": "rock", "at": [1.5, 0]},
  {"guid": 2, "template": "guard", "at": [17, 0], "with": {"brain": {"patrol": [{"at": [17, 0], "wait": 99, "look": 0}]}}},
  {"guid": 3, "template": "guard", "at": [21, 0], "with": {"brain": {"patrol": [{"at": [21, 0], "wait": 99, "look": 0}]}}}]}}
END
    run 'weather rain' 'press attack' 'step 60' 'show entity 2'
    expect '.x == 17'
    run 'weather clear' 'press attack' 'step 60' 'show entity 2'
    expect '.x < 16'
    run 'show entity 3'
    expect '.x == 21'
}

test_logic_makes_sounds_and_hears_them() {
    content templates.json <<'END'
{"bird": {"gadget": {}, "logic": [{"on": "sound", "sound": "horn", "do": {"destroy": true}}]}}
END
    content worlds.json <<'END'
{"empty": {"entities": [{"guid": 1, "template": "bird", "at": [5, 0]}, {"guid": 2, "template": "bird", "at": [5.1, 0]}],
  "logic": [{"on": "joined", "do": {"sound": "horn", "radius": 5}}]}}
END
    run 'show group world'
    expect '[.entities[].status] == ["gone", "active"]'
}

run_tests "$@"
