#!/usr/bin/env bash
# Worlds that take their placement from yard.tmj, a map that Tiled 1.8.2 wrote.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

make_level() {
    mkdir -p level/maps
    cp "$LOCKSTEP_SOURCE/tests/builtin/content/world/yard.tmj" level/maps/
    cat >level/worlds.json <<'END'
{
  "yard": {
    "tiled": {"map": "maps/yard.tmj"},
    "entities": [{"guid": 50, "template": "dummy", "at": [0, 5]}]
  },
  "twin": {"tiled": {"map": "maps/yard.tmj", "guid_base": 1000, "pixels_per_metre": 16, "origin": [0, 100]}}
}
END
    cat >level/groups.json <<'END'
{"trap": {"world": "yard", "logic": [
  {"on": "entered", "region": "pit", "do": [{"spawn": "foes"}, {"cue": "t", "value": "pit"}]},
  {"on": "entered", "region": "oval", "do": {"cue": "t", "value": "oval"}},
  {"on": "entered", "region": "tilted", "do": {"cue": "t", "value": "tilted"}},
  {"on": "entered", "region": "hook", "do": {"cue": "t", "value": "hook"}},
  {"on": "hit", "tag": "看守", "do": {"destroy": true, "tag": "big"}}]}}
END
}

# play WORLD COMMAND...
play() {
    printf '%s\n' "${@:2}" >script
    expect_status 0 lockstep sandbox --json --content builtin --content level --world "$1" script
}

# edit FILTER: changes the map with jq.
edit() {
    jq "$1" level/maps/yard.tmj >edited
    mv edited level/maps/yard.tmj
}

test_points_are_entities_with_their_properties_as_overrides() {
    make_level
    play yard 'show player' 'tp 22 -12' 'show entity 11' 'sia 5' 'damage 11 1' 'show group trap'
    expect_json out '.[0] | [.x, .y, .facing] == [2, -2, 270]'
    expect_json out '.[2] | [.x, .y, .facing, .name, .max_health, .group] == [21.5, -10.5, 45, "Keeper", 33, "trap"]'
    expect_json out '.[3].rows | map([.guid, .id, .name]) == [[12, 1001, "Bait"]]'
    expect_json out '.[5].entities[0].status == "gone"'
}

test_shapes_are_regions() {
    make_level
    local outside=('tp 20.3 -10.3' 'tp 30.3 -10.1' 'tp 22 -20.5' 'tp 31 -23')
    local inside=('tp 20.1 -12' 'tp 37.5 -11' 'tp 19.5 -23.5' 'tp 33.5 -23')
    play yard "${outside[@]}" 'show cues' "${inside[@]}" 'show cues'
    expect_json out '[.[4, 9] | [.cues[] | select(.kind == "t") | .value]] == [[], ["pit", "oval", "tilted", "hook"]]'
}

test_shapes_are_walls_and_blocks() {
    make_level
    play yard 'hold dir0' 'step 90' 'show player' 'tp 2 -2' 'hold dir12' 'step 90' 'show player' \
        'hold' 'show group world' 'tp 97.5 -2' 'show group world' 'tp 98 -2' 'show group world'
    expect_json out '.[2].x > 9 and .[2].x < 10 and .[6].y < -4 and .[6].y > -5'
    expect_json out '[.[8, 10, 12].entities | map(.status)] | map(.[0]) == ["unloaded", "visible", "active"] and .[0][1] == "active"'
}

test_a_second_world_on_the_same_map_has_other_guids() {
    make_level
    play twin 'show entity 1012'
    expect_json out '.[0] | [.x, .y] == [46, 80]'
}

test_guids_survive_an_edit_and_later_versions_of_tiled_read_alike() {
    make_level
    edit '(.. | objects | select(has("objects")) | .objects) |= (reverse | map(.class = .type | del(.type) | .x += 32))'
    play yard 'show entity 12'
    expect_json out '.[0] | [.name, .x] == ["Bait", 24]'
}

test_faults_are_placed_in_the_map() {
    make_level
    edit '(.. | objects | select(.id == 5 and .point) | .type) = "dumy"
        | (.. | objects | select(.name == "oval") | .name) = "pit"
        | (.. | objects | select(.name == "hook") | .type) = "dummy"
        | (.. | objects | select(.name == "health.max") | .name) = "helth.max"
        | (.. | objects | select(.name == "tags") | .value) = "[big"
        | (.. | objects | select(.id == 12) | .template) = "chest.tj"'
    expect_status 1 lockstep check --content builtin --content level
    local line
    line=$(grep -n '"value": 33' level/maps/yard.tmj | cut -d: -f1)
    expect_text out "level/maps/yard.tmj:$line: warning: unknown key 'helth' is ignored; did you mean 'health'?"
    expect_text out "unknown class 'dumy', so this object becomes nothing; did you mean 'dummy'?"
    expect_text out "another of the regions is named 'pit'"
    expect_text out "this object becomes nothing; draw the class 'dummy' as a point"
    expect_text out "in this property"
    expect_text out "cannot read level/maps/chest.tj"
}

test_what_is_no_map_is_refused() {
    make_level
    edit 'del(.orientation)'
    expect_status 1 lockstep check --content builtin --content level
    expect_text out "this is not a map of Tiled's"
    sed -i 's/yard.tmj/yard.tmx/' level/worlds.json
    expect_status 1 lockstep check --content builtin --content level
    expect_text out "level/worlds.json:3: cannot read level/maps/yard.tmx: No such file"
    printf '<map>\n<layer></map>' >level/maps/yard.tmx
    expect_status 1 lockstep check --content builtin --content level
    expect_text out "level/maps/yard.tmx:2: this is not Tiled's XML: mismatched tag"
}

run_tests "$@"
