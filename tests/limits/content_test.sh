#!/usr/bin/env bash
# The limits that content.md, worlds.md, trees.md, quests.md and tiled.md state.
# shellcheck source=tests/limits/capped.sh
source "$LOCKSTEP_SOURCE/tests/limits/capped.sh"

# put FILE: stdin becomes that file of the content.
put() {
    mkdir -p "mine/$(dirname "$1")"
    cat >"mine/$1"
}

refused() {
    expect_refusal "$1" lockstep check --content builtin --content mine
}

test_the_size_of_a_file() {
    put items.csv <<<id
    truncate --size $((128 << 20 | 1)) mine/items.csv
    refused "items.csv: larger than the limit of 128 MiB"
}

test_the_values_of_a_file() {
    { echo '{"note": [' && repeat 8000000 0, && echo '0]}'; } | put templates.json
    refused "templates.json:2: more values than the limit of 8000000"
}

test_the_cells_of_a_table() {
    { echo "id,name$(repeat 8 ,)" && repeat 800000 '%d,a,b,c,d,e,f,g,h,i\n'; } | put items.csv
    refused "more cells than the limit of 8000000"
}

test_the_nesting_of_json() {
    { echo '{"note":' && repeat 200 '[' && repeat 200 ']' && echo '}'; } | put templates.json
    refused "nested deeper than the limit of 200"
}

test_the_rows_of_a_table() {
    { echo id,name && repeat 1000001 '%d,a\n'; } | put items.csv
    refused "more rows than the limit of 1000000"
}

test_the_columns_of_a_table() {
    printf 'id,name%s\n1,a\n' "$(repeat 1023 ,c%d)" | put items.csv
    refused "items.csv:1: more columns than the limit of 1024"
}

test_the_length_of_a_text() {
    printf 'id,name\n1,%s\n' "$(repeat 4097 a)" | put items.csv
    refused "items.csv:2: column B: name is 4097 bytes long; use at most 4096"
}

test_the_name_of_an_interactable() {
    printf 'id,name\n1,%s\n' "$(repeat 21 宝)" | put interactables.csv
    refused "name has 21 characters; use at most 20"
}

test_the_summons_of_an_interactable() {
    printf 'id,monster,monster_count\n1,dummy,1001\n' | put interactables.csv
    refused "use a whole number from 0 to 1000"
}

test_the_rows_of_a_drop() {
    { echo id,item && repeat 1001 '77,1\n'; } | put drops.csv
    refused "this drop has 1001 entries; use at most 1000"
}

# workbook: stdin, between the rows of its one sheet, becomes items.xlsx.
workbook() {
    local schemas=http://schemas.openxmlformats.org
    mkdir -p mine book/_rels book/xl/_rels
    cd book
    echo "<Relationships><Relationship Id='a' Target='xl/book.xml'
        Type='$schemas/officeDocument/2006/relationships/officeDocument'/></Relationships>" >_rels/.rels
    echo "<Relationships><Relationship Id='s' Target='sheet.xml'
        Type='$schemas/officeDocument/2006/relationships/worksheet'/></Relationships>" >xl/_rels/book.xml.rels
    echo "<workbook xmlns:r='$schemas/officeDocument/2006/relationships'><sheets>
        <sheet name='items' r:id='s'/></sheets></workbook>" >xl/book.xml
    { echo '<worksheet><sheetData><row><c t="inlineStr"><is><t>id</t></is></c></row>' && cat &&
        echo '<row><c><v>1</v></c></row></sheetData></worksheet>'; } >xl/sheet.xml
    zip -qr "$1" ../mine/items.xlsx .
    cd ..
}

spaces() {
    head -c "$1" /dev/zero | tr '\0' ' '
}

test_the_unpacked_size_of_a_workbook() {
    spaces 512M | (workbook -1)
    refused "unpacks to more than the limit of 512 MiB"
}

test_how_far_a_workbook_unpacks() {
    spaces 100M | (workbook -9)
    refused "unpacks to more than the limit of 500 times its size"
}

test_the_number_of_factions() {
    echo "{$(repeat 31 '"f%d": {},') \"last\": {}}" | put factions.json
    refused "too many factions; use at most 31"
}

test_the_depth_of_extends() {
    echo "{$(repeat 33 '"t%d": {"extends": "t%d"},') \"t34\": {}}" | put templates.json
    refused "or more than 32 templates"
}

test_the_bounds_of_a_world() {
    put worlds.json <<<'{"wide": {"bounds": [[0, 0], [8001, 1]]}}'
    refused "bounds is 8001; use a number from -8000 to 8000"
}

test_the_states_of_a_gadget() {
    echo "{\"dial\": {\"gadget\": {\"states\": {$(repeat 32 '"s%d": [],') \"last\": []}}}}" | put templates.json
    refused "states has 33 entries; use at most 32"
}

# gadget PLUGIN COUNT
gadget() {
    echo "{\"dial\": {\"gadget\": {\"states\": {\"on\": []},
        \"plugins\": {$(repeat $(($2 - 1)) "\"p%d\": $1,") \"last\": $1}}}}" | put templates.json
}

test_the_plugins_of_a_gadget() {
    gadget '{"type": "option", "text": "Turn"}' 257
    refused "plugins has 257 entries; use at most 256"
    gadget '{"type": "sensor"}' 9
    refused "at most 8 sensors, timers, jobs and movers"
}

test_the_variables_of_an_entity() {
    echo "{\"dial\": {\"variables\": {$(repeat 8 '"v%d": 0,') \"last\": 0}}}" | put templates.json
    refused "at most 8 variables"
}

test_the_keys_of_a_scope() {
    echo "{$(repeat 64 '"k%d": {"type": "flag"},') \"last\": {\"type\": \"flag\"}}" | put keys.json
    refused "too many keys; use at most 64"
}

test_the_size_of_a_dialogue() {
    echo "{\"talk\": [$(repeat 64 '{"if": {"quest": %d}, "lines": ["a"]},') {\"lines\": [\"a\"]}]}" | put dialogues.json
    refused "talk has 65 entries; use at most 64"
    echo "{\"talk\": {\"lines\": [$(repeat 256 '"a",') \"a\"]}}" | put dialogues.json
    refused "lines has 257 entries; use at most 256"
    echo "{\"talk\": {\"lines\": [\"a\"], \"choices\": [$(repeat 32 '{"text": "a"},') {\"text\": \"a\"}]}}" |
        put dialogues.json
    refused "choices has 33 entries; use at most 32"
}

# map: stdin is the inside of a world's map, in which tile 1 is a wall.
map() {
    put worlds.json <<<'{"drawn": {"tiled": {"map": "drawn.tmx"}}}'
    { echo '<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">
        <tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="1"><tile id="0" type="wall"/></tileset>' &&
        cat && echo '</map>'; } | put drawn.tmx
}

# layer WIDTH HEIGHT: stdin is its cells.
layer() {
    echo "<layer name='ground' width='$1' height='$2'><data encoding='base64' compression='zstd'>"
    zstd -q | base64
    echo '</data></layer>'
}

empty_cells() {
    head -c $((4 * $1)) /dev/zero
}

test_the_cells_of_a_layer() {
    empty_cells $((4096 * 4097)) | layer 4096 4097 | map
    refused "more cells than the limit of 16777216"
}

test_the_cells_of_a_map() {
    empty_cells $((4096 * 4096)) | layer 4096 4096 >full
    { cat full full full full && empty_cells 1 | layer 1 1; } | map
    refused "more cells than the limit of 67108864"
}

test_a_layer_that_unpacks_past_its_cells() {
    empty_cells $((1 << 29)) | layer 10 10 | map
    refused "unpacks to more than its limit, the 10 by 10 cells"
}

# dots COUNT: a layer with that many rows of that many walls, none of which touch. Each has four edges.
dots() {
    repeat "$1" "$(repeat "$1" wzzzzzzz)$(repeat "$1" zzzzzzzz)" | tr wz '\1\0' | layer $((2 * $1)) $((2 * $1))
}

test_the_edges_of_painted_walls() {
    dots 1119 | map
    refused "more edges than the limit of 5000000"
}

test_the_lines_of_painted_walls() {
    dots 501 | map
    refused "more lines than the limit of 1000000"
}

test_the_depth_of_object_templates() {
    echo '<objectgroup name="world"><object id="1" template="t1.tx"/></objectgroup>' | map
    local depth
    for depth in {1..8}; do
        put "t$depth.tx" <<<"<template><object template='t$((depth + 1)).tx'/></template>"
    done
    put t9.tx <<<'<template><object type="start"/></template>'
    refused "more than the limit of 8"
}

test_the_inherited_points_of_a_map() {
    { echo '<objectgroup name="world">' && repeat 8001 '<object id="%d" template="t.tx"/>' && echo '</objectgroup>'; } | map
    put t.tx <<<"<template><object type='wall'><polyline points='$(repeat 1000 '%d,0 ')'/></object></template>"
    refused "more values than the limit of 8000000"
}

test_the_files_of_a_map() {
    { echo '<objectgroup name="world">' && repeat 4097 '<object id="%d" template="t%d.tx"/>' && echo '</objectgroup>'; } | map
    local number
    for number in {2..4098}; do
        echo '<template><object type="start"/></template>' >"mine/t$number.tx"
    done
    refused "more files than the limit of 4096"
}

run_tests "$@"
