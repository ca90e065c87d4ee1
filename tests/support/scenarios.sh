#!/usr/bin/env bash
# scenarios.sh FILE [PART OF A NAME]: runs a file of sandbox scripts, and checks their answers.
#
#     == a chest is listed     starts a scenario, in a new sandbox
#     options --players 2      more flags; the default world is `empty`
#     file interactables.csv   a file of content, laid over the shipped content
#     | id,name                a line of that file
#     sia 5                    any other line is a command, which must succeed ...
#     ? .rows[0].id == 7       ... and this jq filter must give true for its answer
#     = before                 keeps that answer as $before, for later filters
#     ! unknown item           instead, it must fail, with this text in its error
#
# Options and files before the first scenario hold for all. In a scenario without commands the
# content goes to `lockstep check`, which must report each `!` text, or pass if there is none.
# Filters may use near(N), near(N; TOLERANCE) and cues(KIND), the values of the cues of that kind.
set -euo pipefail
PATH="$LOCKSTEP_BIN:$PATH"
source_file=$(realpath "$1") only=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quote() {
    quoted=${1//\\/\\\\}
    quoted="\"${quoted//\"/\\\"}\""
}

# Runs the scenario that was just read, and adds its answers to the stream after a null.
play() {
    echo null
    [[ $name == *"$only"* ]] || return 0
    local flags=(--content builtin --content all --content "$count")
    if ((commands > 0)); then
        # shellcheck disable=SC2086 # options are several words
        lockstep sandbox --json "${flags[@]}" --world empty $options "$count.txt" 2>err && return
    else
        lockstep check "${flags[@]}" >err 2>&1 && echo '{"ok": true}' && return
    fi
    # A failed command gives 1 and no words of its own; so does a sanitizer, but with words.
    local status=$?
    if ((commands == 0 && status == 1)) && ! grep -q 'Sanitizer\|runtime error' err; then
        jq -Rs '{ok: false, error: .}' err
    elif ((status != 1)) || [[ -s err ]]; then
        jq -Rs --arg status "$status" '{crash: "exit status \($status): \(.)"}' err
    fi
}

# One jq program checks the whole file. Its lines are the file's, so jq's own errors name them.
# shellcheck disable=SC2016
prelude='def near($n; $by): (. - $n | fabs) <= $by; def near($n): near($n; 0.01);
def cues($kind): [.cues[] | select(.kind == $kind) | .value];
def check($line; $at; f): if (try ([.answers[$at] | f] | length > 0 and all(. == true)) catch false)
then . else .failures += ["\($file):\($line): not true of \(.answers[$at] | tojson | .[:3000])"] end;
def fails($line; $at; $text): check($line; $at; .error | contains($text)) | .failing += [$at];
def verdict($name): [.answers[].crash // empty] as $crashes | . as $run |
{name: $name, failures: (if $crashes != [] then $crashes else [.answers | to_entries[] |
select(.value.ok != true and ([.key] | inside($run.failing) | not)) |
"command \(.key + 1) failed: \(.value.error)"] + .failures end)};
(reduce inputs as $line ([]; if $line == null then . + [[]] else .[-1] += [$line] end)) as $runs |'

finish() {
    ((count > 0)) || return 0
    quote "$name"
    printf '| verdict(%s); ' "$quoted" >&3
    play >>answers
    [[ $name != *"$only"* ]] || chosen+=("s$count")
}

count=0 number=0 commands=0 name='' options='' common='' folder=all file='' chosen=()
mkdir all
exec 3>checks.jq
printf '%s ' "${prelude//$'\n'/ }" >&3
while IFS= read -r line || [[ $line ]]; do
    number=$((number + 1))
    last=$((commands > 0 ? commands - 1 : 0))
    case $line in
    '== '*)
        finish
        ((count > 0)) || common=$options
        count=$((count + 1)) commands=0 name=${line#== } options=$common
        folder=$count
        mkdir "$folder"
        # shellcheck disable=SC2016
        printf 'def s%d: {answers: $runs[%d], failures: [], failing: []}' "$count" $((count - 1)) >&3
        ;;
    'options '*) options+=" ${line#options }" ;;
    'file '*)
        file=$folder/${line#file }
        [[ -d ${file%/*} ]] || mkdir -p "${file%/*}"
        : >"$file"
        ;;
    '|'*) printf '%s\n' "${line:2}" >>"$file" ;;
    '? '*) printf '| check(%d; %d; %s)' "$number" "$last" "${line#? }" >&3 ;;
    '= '*) printf '| .answers[%d] as $%s | .' "$last" "${line#= }" >&3 ;;
    '! '*)
        quote "${line#! }"
        printf '| fails(%d; %d; %s)' "$number" "$last" "$quoted" >&3
        ;;
    '' | '#'*) ;;
    *)
        printf '%s\n' "$line" >>"$count.txt"
        commands=$((commands + 1))
        ;;
    esac
    echo >&3
done <"$source_file"
finish
((${#chosen[@]} > 0)) || { echo "no scenario to run" && exit 1; }
(IFS=, && echo "[${chosen[*]}]") >&3
cat >&3 <<'END'
| map(select(.failures != [])) as $failed
| ($failed[] | "FAILED: \(.name)", "    \(.failures[])"),
  "\(length - ($failed | length)) passed, \($failed | length) failed",
  ($failed[:1][] | "" | halt_error(1))
END
jq -nr --arg file "$1" -f checks.jq answers
