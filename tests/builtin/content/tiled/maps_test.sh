#!/usr/bin/env bash
# Maps as people make them in Tiled: either format, with tilesets, templates and painted walls.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

# use_map FILE [MEMBERS]
use_map() {
    echo "{\"w\": {\"tiled\": {\"map\": \"$1\", \"guid_base\": 100${2:+, $2}}}}" >level/worlds.json
}

make_crypt() {
    cp -r "$LOCKSTEP_SOURCE/tests/builtin/content/tiled/crypt" level
    chmod -R u+w level
    use_map crypt.tmx
}

# make_map TILESET LAYERS: a JSON map, with those members in its tileset.
make_map() {
    mkdir -p level
    cat >level/m.tmj <<END
{"orientation": "orthogonal", "width": 8, "height": 1, "tilewidth": 32, "tileheight": 32,
 "tilesets": [{"firstgid": 1, "tilewidth": 32, "tileheight": 32, $1}],
 "layers": [$2]}
END
    use_map m.tmj
}

# objects OBJECTS: a layer named g.
objects() {
    echo "{\"type\": \"objectgroup\", \"name\": \"g\", \"objects\": [$1]}"
}

# cells MEMBERS: a tile layer of 8 by 1.
cells() {
    echo "{\"type\": \"tilelayer\", \"name\": \"ground\", \"width\": 8, \"height\": 1, $1}"
}

wall_tile='"tiles": [{"id": 1, "type": "wall"}]'

check() {
    expect_status "$1" lockstep check --content builtin --content level
}

# Prints the content's hash.
hash() {
    check 0
    grep -o 'content [0-9a-f]\{64\}' out
}

play() {
    printf '%s\n' "$@" >script
    expect_status 0 lockstep sandbox --json --content builtin --content level --world w script
}

# stops_at X Y WANTED: a player who walks east from there ends at that x, to a centimetre.
stops_at() {
    play "tp $1 $2" 'hold dir0' 'step 60' 'show player'
    expect_json out ".[-1].x - $3 | fabs < 0.01"
}

test_an_object_with_no_class_has_its_tiles() {
    make_map '"tiles": [{"id": 0, "type": "chest"}]' \
        "$(objects '{"id": 1, "gid": 1, "x": 64, "y": 64, "width": 32, "height": 32, "type": ""}')"
    play 'show group g'
    expect_json out '.[0].entities | map([.guid, .name, .x, .y]) == [[101, "Chest", 2.5, -1.5]]'
}

test_a_tile_object_stands_at_its_centre_whatever_the_alignment() {
    local alignment at
    while read -r alignment at; do
        make_map "\"objectalignment\": \"$alignment\"" \
            "$(objects '{"id": 1, "gid": 2147483649, "x": 64, "y": 64, "type": "chest"}')"
        play 'show entity 101'
        expect_json out ".[0] | [.x, .y] == $at"
    done <<'END'
topleft [2.5, -2.5]
top [2, -2.5]
right [1.5, -2]
center [2, -2]
bottomright [1.5, -1.5]
unspecified [2.5, -1.5]
END
}

test_an_object_inherits_from_its_template_and_its_tile() {
    make_crypt
    play 'show entity 101' 'show entity 102' 'show entity 103' 'show group hall'
    expect_json out '.[:3] | map([.name, .max_health, .x, .y]) ==
        [["Statue", 11, 2.5, -10.5], ["Statue", 22, 4.5, -10.5], ["Idol", 22, 6.5, -10.5]]'
    expect_json out '.[3].variables == {torches: 3}'
}

test_properties_may_have_the_tables_chinese_headers() {
    make_crypt
    play 'tp 13 -10' 'sia 2' 'step 2' 'press interact' 'step 5' 'show cues'
    expect_json out '.[1].rows[0].name == "罐子" and any(.[5].cues[]; [.kind, .value] == ["level_too_low", 5])'
}

test_painted_walls_and_collision_shapes_stop_a_player() {
    make_crypt
    stops_at 0.5 -0.5 3.6
    stops_at 0.5 -2.5 3.6
    stops_at 4.6 -2.5 16.6 # the rest of that tile is free
    stops_at 4.2 -3.6 4.35 # flipped, its shape is on the far side
    stops_at 0 -21 1.6     # a tile object's, at twice its size
    stops_at 3 -21 15
}

test_every_encoding_of_a_layer_gives_the_same_walls() {
    has zstd python3
    make_map "$wall_tile" "$(cells '"data": [0, 0, 0, 0, 2, 0, 0, 0]')"
    stops_at 0.5 -0.5 3.6
    local wanted compression
    wanted=$(hash)
    { head -c 16 /dev/zero && printf '\2\0\0\200' && head -c 12 /dev/zero; } >plain
    gzip <plain >./gzip
    zstd <plain >./zstd
    python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))' <plain >zlib
    for compression in plain gzip zlib zstd; do
        make_map "$wall_tile" "$(cells "\"encoding\": \"base64\", \"compression\": \"${compression#plain}\",
            \"data\": \"$(base64 -w 0 "$compression")\"")"
        [[ $(hash) == "$wanted" ]] || fail "$compression gives other walls"
    done
    make_map "$wall_tile" "$(cells '"offsetx": 192, "chunks": [{"x": -3, "y": 0, "width": 2, "height": 1, "data": [0, 2]}]')"
    [[ $(hash) == "$wanted" ]] || fail "a chunk gives other walls"
    rm level/m.tmj
    cat >level/m.tmx <<'END'
<!DOCTYPE map SYSTEM "http://mapeditor.org/dtd/1.0/map.dtd">
<map orientation="orthogonal" tilewidth="32" tileheight="32">
 <tileset firstgid="1" tilewidth="32" tileheight="32"><tile id="1" class="wall"/></tileset>
 <layer width="5" height="1"><data><tile/><tile/><tile gid="1"/><tile/><tile gid="2"/></data></layer>
</map>
END
    use_map m.tmx
    [[ $(hash) == "$wanted" ]] || fail "an element for each cell gives other walls"
}

test_a_route_is_no_wall_and_a_patrol_can_name_it() {
    make_map '"name": ""' "$(objects '
        {"id": 1, "name": "beat", "type": "route", "x": 96, "y": 0, "polyline": [{"x": 0, "y": 0}, {"x": 0, "y": 160}]}')"
    stops_at 0.5 -2 12.5
    local guard='{"guid": 9, "template": "guard", "at": [3, 0], "with": {"brain": {"patrol": "beat"}}}'
    echo "{\"g\": {\"world\": \"w\", \"entities\": [$guard]}}" >level/groups.json
    play 'tp 60 60' 'step 90' 'show entity 9'
    expect_json out '.[2] | .x == 3 and .y < -2'
    sed -i s/beat/baet/ level/groups.json
    check 1
    expect_text out "level/groups.json:1: unknown route 'baet'; did you mean 'beat'?"
}

test_a_patrol_walks_an_open_route_there_and_back() {
    make_crypt
    local steps=() i
    for ((i = 0; i < 40; i++)); do steps+=('step 15' 'show entity 106'); done
    play 'tp -60 60' "${steps[@]}"
    # shellcheck disable=SC2016
    expect_json out 'map(select(.guid == 106)) | all(.x > 45 or .y > -11) and
        (map(.y < -13) | index(true)) as $far | $far and any(.[$far:][]; .x < 43)'
}

test_lists_and_capsules_are_read_from_both_formats() {
    make_map '"name": ""' "$(objects '
        {"id": 1, "type": "dummy", "point": true, "properties": [
          {"name": "tags", "type": "list", "value": [{"type": "string", "value": "a"}, {"type": "string", "value": "big"}]},
          {"name": "health", "type": "class", "value": {"max": 7}}]},
        {"id": 2, "name": "pill", "capsule": true, "x": 320, "y": 0, "width": 128, "height": 64}')"
    echo '{"g": {"world": "w", "logic": {"on": "entered", "do": {"destroy": true, "tag": "big"}}}}' |
        jq '.g.logic |= [.]' >level/groups.json
    play 'tp 10.1 -0.1' 'show entity 101' 'tp 11.2 -0.05' 'show group g'
    expect_json out '.[1].max_health == 7 and .[3].entities[0].status == "gone"'
    local wanted
    wanted=$(hash)
    cat >level/m.tmx <<'END'
<map orientation="orthogonal" tilewidth="32" tileheight="32">
 <objectgroup name="g">
  <object id="1" type="dummy">
   <properties>
    <property name="tags" type="list"><item value="a"/><item>big</item></property>
    <property name="health" type="class"><properties><property name="max" type="int" value="7"/></properties></property>
   </properties>
   <point/>
  </object>
  <object id="2" name="pill" x="320" y="0" width="128" height="64"><capsule/></object>
 </objectgroup>
</map>
END
    use_map m.tmx
    [[ $(hash) == "$wanted" ]] || fail "the XML gives other content"
}

test_a_world_can_be_made_of_several_maps() {
    make_crypt
    echo '{"w": {"tiled": [{"map": "crypt.tmx"}, {"map": "crypt.tmx", "guid_base": 100, "origin": [100, 0],
        "skip": ["ground"]}, {"map": "crypt.tmx", "origin": [200, 0], "skip": ["below"]}]}}' >level/worlds.json
    play 'show group hall'
    expect_json out '.[0].entities | map(select(.guid % 100 == 1) | .x) == [2.5, 102.5] and length == 10'
    stops_at 0.5 -0.5 3.6
    stops_at 100.5 -0.5 112.5
    stops_at 200.5 -0.5 203.6
}

test_what_is_hidden_or_becomes_nothing_is_a_warning() {
    make_map '"name": ""' "{\"type\": \"group\", \"name\": \"draft\", \"visible\": false, \"layers\": [$(objects '
        {"id": 1, "type": "chest", "point": true, "properties": [{"name": "density", "value": 2}]},
        {"id": 2, "gid": 1}, {"id": 3, "gid": 1}, {"id": 4, "type": "Trigger", "width": 9, "height": 9},
        {"id": 5, "width": 9, "height": 9}')]}"
    check 0
    expect_text out "level/m.tmj:3: warning: the layer 'g' is hidden, but what is on it still spawns"
    expect_text out "level/m.tmj:4: warning: unknown key 'density' is ignored"
    expect_text out "level/m.tmj:5: warning: this object has no class, so it becomes nothing"
    expect_text out "(and 1 more like it in this layer)"
    expect_text out "level/m.tmj:5: warning: unknown class 'Trigger'"
    expect_text out "level/m.tmj:6: warning: this shape has no name"
    use_map m.tmj '"skip": ["draft", "darft"]'
    check 0
    expect_text out "level/worlds.json:1: warning: the map has no layer 'darft' to skip"
    expect_text out "0 errors, 1 warning;"
}

test_a_painted_chest_is_a_warning() {
    make_map '"tiles": [{"id": 0, "type": "chest"}]' "$(cells '"data": [0, 1, 1, 0, 0, 0, 0, 0]')"
    check 0
    expect_text out "level/m.tmj:3: warning: a tile of the class 'chest' is painted here"
}

test_a_missing_tileset_is_a_warning() {
    make_map '"source": "gone.tsx"' "$(objects '{"id": 1, "gid": 1, "type": "chest"}')"
    check 0
    expect_text out "level/m.tmj:2: warning: cannot read level/gone.tsx"
}

test_templates_that_include_each_other_are_refused() {
    make_map '"name": ""' "$(objects '{"id": 1, "template": "a.tx"}')"
    echo '<template><object template="../level/b.tj"/></template>' >level/a.tx
    echo '{"object": {"template": "a.tx"}}' >level/b.tj
    check 1
    expect_text out "level/m.tmj:3: this object's templates include each other"
}

test_what_a_small_map_inherits_is_limited() {
    make_map '"name": ""' "$(objects "$(jq -n '[range(1; 4000) | {id: ., template: "big.tj"}]' | tr -d '[] \n')")"
    jq -n '{object: {type: "dummy", point: true, properties: [{name: "note", value: "[\(" " * 20000)]"}]}}' >level/big.tj
    check 1
    expect_text out "this map has more values than the limit of 8000000"
}

test_layers_that_unpack_past_the_limit_are_refused() {
    has zstd
    local compression
    for compression in gzip zstd; do
        make_map '"name": ""' "$(cells "\"encoding\": \"base64\", \"compression\": \"$compression\",
            \"data\": \"$(head -c 1000000 /dev/zero | "$compression" | base64 -w 0)\"")"
        check 1
        expect_text out "level/m.tmj:3: this layer unpacks to more than its limit, the 8 by 1 cells"
    done
    sed -i '3s/"width": 8, "height": 1/"width": 900000, "height": 900000/' level/m.tmj
    check 1
    expect_text out "level/m.tmj:3: this layer has more cells than the limit of 16777216"
    make_map "$wall_tile" "$(cells '"data": [2, 2]')"
    check 1
    expect_text out "level/m.tmj:3: this layer's data is not 8 by 1 tiles"
    echo '<!DOCTYPE map [<!ENTITY a "b">]><map/>' >level/m.tmx
    use_map m.tmx
    check 1
    expect_text out "level/m.tmx:1: this is not Tiled's XML: its DOCTYPE declares things"
}

# exported FROM TO [OPTION]...: Tiled writes the map again, and its content must be the same.
exported() {
    local wanted
    use_map "$1"
    wanted=$(hash)
    HOME=$PWD XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=offscreen expect_status 0 tiled "${@:3}" \
        --export-map "$([[ $2 == *.tmx ]] && echo tmx || echo json)" "level/$1" "level/$2"
    use_map "$2"
    [[ $(hash) == "$wanted" ]] || fail "$1 and its export $2 give other content"
}

test_a_map_and_tileds_export_of_it_give_the_same_content() {
    has tiled
    make_crypt
    exported crypt.tmx crypt.tmj
    exported crypt.tmx whole.tmj --embed-tilesets --detach-templates
    sed -i 's/"infinite":false/"infinite":true/; s/"data":\[/"encoding":"csv", "data":[/' level/crypt.tmj
    exported crypt.tmj infinite.tmx
    expect_text level/infinite.tmx '<chunk '
    cp "$LOCKSTEP_SOURCE/tests/builtin/content/world/yard.tmj" level/
    exported yard.tmj yard.tmx
}

# The maps that come with Tiled were made for other games.
test_tileds_own_examples_load() {
    local examples=/usr/share/doc/tiled/examples map count=0
    [[ -f $examples/desert.tmx ]] || skip "Tiled's examples are not installed"
    cp -r "$examples" maps
    gunzip -r maps
    mkdir level
    while read -r map; do
        use_map "../$map"
        check 0
        count=$((count + 1))
    done < <(find maps -name '*.tmx' -not -name 'rule_*')
    ((count >= 10)) || fail "only $count maps were found"
}

test_a_tiles_property_that_would_be_an_error_is_left_out_and_an_objects_own_is_not() {
    make_map '"tiles": [{"id": 0, "properties": [{"name": "health", "value": 5}, {"name": "z", "value": "top"},
        {"name": "body.radius", "value": true}, {"name": "name", "value": "Straw"}]},
        {"id": 1, "properties": [{"name": "template", "value": "barrel.prefab"}]}]' \
        "$(objects '{"id": 1, "gid": 1, "type": "dummy", "x": 64, "y": 32}, {"id": 2, "gid": 2, "x": 0, "y": 0}')"
    check 0
    local name
    for name in health z body.radius template; do
        expect_text out "warning: the tile's property '$name' is ignored: "
    done
    expect_status 0 lockstep sandbox --json --content builtin --content level --world w <<<'show entity 101'
    expect_json out '.[0] | .name == "Straw" and .max_health > 5'
    make_map "$wall_tile" "$(objects '{"id": 1, "gid": 1, "type": "dummy", "properties": [{"name": "health", "value": 5}]}')"
    check 1
}

run_tests "$@"
