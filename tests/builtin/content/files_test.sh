#!/usr/bin/env bash
# Which files of a content folder are read, and what is said of the others.
# shellcheck source=tests/support/sandbox.sh
source "$LOCKSTEP_SOURCE/tests/support/sandbox.sh"

check() {
    expect_status "$1" lockstep check --content builtin --content content
}

# workbook FILE ID: a table of one row.
workbook() {
    mkdir -p content parts/xl/_rels
    echo '<workbook><sheets><sheet name="a" id="s"/></sheets></workbook>' >parts/xl/workbook.xml
    echo '<r><Relationship Id="s" Type="x/worksheet" Target="s.xml"/></r>' >parts/xl/_rels/workbook.xml.rels
    echo "<s><row><c t='str'><v>id</v></c></row><row><c><v>$2</v></c></row></s>" >parts/xl/s.xml
    python3 -m zipfile -c "content/$1" parts/xl
}

# sheets CSV...: interactables.xlsx, with a sheet for each, named s1, s2 ...
sheets() {
    mkdir -p content parts/xl/_rels
    local n listed='' related=''
    for ((n = 1; n <= $#; n++)); do
        listed+="<sheet name='s$n' id='s$n'/>"
        related+="<Relationship Id='s$n' Type='x/worksheet' Target='s$n.xml'/>"
        sed -E "s|([^,]+),?|<c t='str'><v>\1</v></c>|g; s|.*|<row>&</row>|; 1s|^|<s>|; \$s|$|</s>|" \
            <<<"${!n}" >"parts/xl/s$n.xml"
    done
    echo "<workbook><sheets>$listed</sheets></workbook>" >parts/xl/workbook.xml
    echo "<r>$related</r>" >parts/xl/_rels/workbook.xml.rels
    python3 -m zipfile -c content/interactables.xlsx parts/xl
}

test_a_sheet_with_fewer_columns_gives_way_where_it_repeats_an_id() {
    has python3
    local full=$'id,name,level\n7,Chest,0' summary=$'id,name\n7,Truhe\n8,Fass'
    sheets "$summary" "$full" "$summary"
    check 0
    expect_text out "this row is ignored, since interactable id 7 is also at"
    expect_status 0 lockstep sandbox --content builtin --content content --world empty <<<$'ci 7\nci 8'
    expect_text out 'placing 7 Chest'
    expect_text out 'placing 8 Fass'
    sheets "$full" "$full"
    check 1
    expect_text out 'id 7 is already used'
}

test_a_file_that_looks_like_content_is_read_or_warned_of() {
    local file advice
    while IFS='|' read -r file advice; do
        rm -rf content
        content "$file" <<<'<root><BehaviorTree ID="a"/></root>'
        check 0
        expect_text out "content/$file: warning: this file is not read: $advice"
    done <<'END'
交互物表.xlsx|to be read, it must be interactables.xlsx
interactables.txt|to be read, it must be interactables.tsv
tables/interactables.csv|to be read, it must be interactables.csv, at the top of the content folder
tables/items.json|to be read, it must be items.json, at the top
Book1.xlsx|a table's name is one of items, drops,
items.et|it is a workbook in WPS's own format; save it as items.xlsx
old/掉落.xls|it is a workbook in Excel's format of before 2007; save it as drops.xlsx
trees/guard.xml|it is a tree in BehaviorTree.CPP's XML; write it as trees/guard.json
template/wolf.json|to be read, it must be templates/wolf.json
templates/beasts/wolf.json|to be read, it must be templates/wolf.json
worlds.yaml|to be read, it must be worlds.json
monsters.json|move it into the folder of its kind
maps/cave.tmx|no world names this map
END
}

test_what_is_no_content_is_passed_over() {
    local file
    for file in README.md notes.txt art/wall.png art/atlas.json '#old/items.csv' '#drops.csv' .git/items.csv; do
        content "$file" <<<junk
    done
    ln -s .. content/art/up
    content inner/items.csv <<<$'id\n77'
    expect_status 0 lockstep check --content builtin --content content --content content/inner/
    expect_text out '0 errors, 0 warnings'
}

test_a_workbook_with_macros_is_read_unless_its_export_lies_beside_it() {
    has python3
    workbook interactables.xlsm 7001
    run 'ci 7001'
    workbook interactables.xlsx 7001
    check 0
    expect_text out "interactables.xlsm: warning: this file is not read: another file is the table"
}

test_a_western_table_is_warned_of_until_its_encoding_is_stated() {
    printf 'id,name\n7001,Gr\xf6\xdfe Truhe\n' | content interactables.csv
    check 0
    expect_text out 'content/interactables.csv:2: warning: this is not text in UTF-8'
    expect_text out '"encoding" in settings.json'
    content settings.json <<<'{"encoding": "windows-1252"}'
    run 'ci 7001' 'sia 2'
    expect '.rows[0].name == "Größe Truhe"'
}

test_full_width_digits_are_ids_references_and_percentages() {
    content interactables.csv <<<$'id,name,item,reward\n７００１,罐子,,９０'
    content drops.csv <<<$'id,item,count,chance\n90,５,３,１００％'
    run 'ci 7001' 'press interact' 'step 30' 'show player'
    expect '.bag["5"] == 3'
}

test_an_accent_is_part_of_its_letter_however_it_is_written() {
    content interactables.csv <<<$'id,name\n7,Coffre du cafe\xcc\x81 ferme\xcc\x81'
    check 0
}

test_a_fault_that_an_override_causes_is_at_the_override() {
    content templates.json <<'END'
{"stuck": {
  "extends": "chest", "gadget": {"states": {"open": null}}}}
END
    content worlds.json <<'END'
{"w": {"entities": [
  {"guid": 1, "interactable": 1001, "at": [0, 0], "with": {"radius": 0.1}},
  {"guid": 2, "template": "gate", "at": [0, 0],
   "with": {"gadget": {"states": {"open": null}}}}]}}
END
    check 1
    expect_text out 'content/templates.json:1: what is overridden here no longer fits '
    expect_text out 'content/worlds.json:2: what is overridden here no longer fits '
    expect_text out 'approach_cm is'
    expect_text out 'content/worlds.json:4: what is overridden here no longer fits '
    [[ $(grep -vc '^content/' out) == 1 ]] || fail "a fault is in the shipped content: $(cat out)"
}

test_an_override_is_not_blamed_for_a_fault_that_is_there_without_it() {
    content templates.json <<'END'
{"child": {"extends": "parent"},
 "parent": {"health": {"max": -1}},
 "stuck": {"extends": "chest", "gadget": {"state": "ajar"}}}
END
    content worlds.json <<'END'
{"w": {"entities": [{"guid": 1, "template": "child", "at": [0, 0], "with": {"name": "Ann"}},
  {"guid": 2, "template": "stuck", "at": [0, 0], "with": {"name": "Box"}}]}}
END
    check 1
    [[ $(cut -d ' ' -f 1 out) == $'content/templates.json:2:\ncontent/templates.json:3:\n2' ]] || fail "$(cat out)"
}

run_tests "$@"
