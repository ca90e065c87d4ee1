#!/usr/bin/env bash
# The JSON Schemas, against the shipped content and against what the compiler accepts.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

configs=$LOCKSTEP_SOURCE/configs
schemas=$configs/schemas
content=$configs/content

# validate FILE: an object of lists of documents, each list under the name of its schema.
validate() {
    jq '{properties: with_entries(.value = {items: {"$ref": "\(.key).schema.json"}})}' "$1" >all.schema
    PYTHONWARNINGS=ignore::DeprecationWarning /usr/bin/jsonschema \
        --validator Draft7Validator --base-uri "file://$schemas/" \
        --error-format $'{error.absolute_path[0]} {error.json_path}: {error.message:.200}\n' --instance "$1" all.schema
}

shipped_documents() {
    # shellcheck disable=SC2016
    find "$content" "$configs/rules2" -name '*.json' -print0 | xargs -0 jq -n --arg root "$configs/" \
        'reduce inputs as $document ({}; .[input_filename | ltrimstr($root) | split("[/.]"; "")[1]] += [$document])'
}

# None of the shipped tables has a quoted cell but strings.csv.
shipped_tables() {
    for table in items drops animations interactables; do
        jq -Rn --arg table "$table" '[inputs | split(",")] | .[0] as $keys | {($table): [.[1:] | map(
            [$keys, .] | transpose | map(select(.[1] != "") |
            {(.[0]): (.[1] | if . == "yes" then true elif . == "no" then false else tonumber? // . end)}) | add)]}' \
            "$content/$table.csv"
    done
}

test_the_shipped_content_is_valid() {
    { shipped_documents && shipped_tables; } | jq -s add >documents
    expect_json documents '.[0] | keys | length >= 13'
    expect_status 0 validate documents
}

test_each_schema_refuses_a_mistake() {
    cat >documents <<'END'
{
  "animations": [[{"name": "wave", "ms": -1}]],
  "details": [{"tiny": [0]}],
  "drops": [[{"id": 1, "chance": 101}]],
  "factions": [{"a": {"hurt": []}}],
  "groups": [{"a": {"world": "w", "logic": [{"on": "day", "do": {"spwan": "x"}}]}}],
  "interactables": [[{"id": 1, "raduis": 2}]],
  "items": [[{"name": "no id"}]],
  "keys": [{"a": {"type": "word"}}],
  "moves": [{"a": {"hit": {"height": "tall"}}}],
  "notes": [{"w": [{"at": [0], "text": ""}]}],
  "settings": [{"interactable_ids": [1]}],
  "strings": [[{"key": "a", "fr": ""}]],
  "templates": [{"a": {"gadget": {"plugins": {"timer": {"second": 1}}}}}],
  "trees": [{"type": "sequence", "children": [{"type": "action", "class": "Atack"}]}],
  "worlds": [{"w": {"entities": [{"guid": 1, "template": "a", "at": [0, 0], "with": {"helth": {}}}]}}]
}
END
    expect_status 1 validate documents
    diff <(cut -d " " -f 1 err | sort -u) <(jq -r 'keys[]' documents)
}

# Told of a key that is like none of its own, the compiler lists those that an object may have.
test_the_schemas_have_every_key_that_the_compiler_reads() {
    cp -r "$content" content
    local file stem
    while IFS= read -r file; do
        stem=$(basename "$file" .json)
        jq '.[] |= walk(if type == "object" then .["~~~~~~~~~~~~~~~~~~~~"] = 1 else . end)' "$file" >"$stem"
        mv "$stem" "$file"
    done < <(find content -name '*.json')
    expect_status 1 lockstep check --content content
    sed -n 's/.*the keys here are //p' out | tr -d ' ' | tr , '\n' | sort -u >named
    jq -r '.. | .properties? // empty | keys[]' "$schemas"/*.json | sort -u >described
    (($(wc -l <named) > 150)) || fail "the compiler named too few keys: $(cat out)"
    diff <(comm -23 named described) /dev/null
}

# Told a number that is too large, the compiler gives the key's range. Each object gets one for every
# key that has a range in any schema; only the keys that it may have answer with theirs.
test_the_schemas_have_the_ranges_of_the_compiler() {
    jq -r '.. | .properties? // empty | to_entries[] | .key as $key | .value |
        recurse(objects | .items, .anyOf[]?, .additionalProperties; . != null) | objects |
        if has("$ref") then .["$ref"] | capture("common.*/(?<name>.*)").name | "\($key) is \(.)"
        else select(has("maximum")) | "\($key) \(.minimum) \(.maximum)" end' "$schemas"/*.json |
        sed 's/is point$/-8000 8000/; s/is guid$/1 999999999/' | sort -u >described
    cut -d ' ' -f 1 described | jq -Rn '[inputs | {(.): 100000000000}] | add' >large
    cp -r "$content" content
    local file
    while IFS= read -r file; do
        # The schemas leave the parameters of a tree's nodes open, and these objects take any key.
        jq --slurpfile large large '.[] |= walk(if type == "number" then 100000000000 elif type != "object" then .
            elif has("class") then {type, class} else $large[0] + del(.in_weather) end)' "$content/$file" >"content/$file"
    done < <(find "$content" -name '*.json' -not -path '*/trees/*' -not -name details.json -printf '%P\n')
    expect_status 1 lockstep check --content content
    sed -nE 's/.*: (\w+) is 100000000000; use a (whole )?number from (\S+) to (\S+)$/\1 \3 \4/p' out | sort -u >stated
    (($(wc -l <stated) > 80)) || fail "the compiler stated too few ranges: $(head out)"
    # These ranges depend on another value, and the schemas have the widest.
    printf '%s\n' 'armour 1 1' 'invulnerable 1 1' 'radius 0.01 4000' 'visible 0 8000' >>described
    diff <(sort described | comm -23 stated -) /dev/null
}

run_tests "$@"
