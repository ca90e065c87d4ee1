# shellcheck shell=bash
# shellcheck disable=SC2154 # bench.sh sets those
# The scenario `soak=MINUTES` of bench.sh. Bots on bad links play Skirmish, in workers on three
# members, and each minute a worker or a daemon is killed. Member a is spared, so that a leak shows.

skirmish=(--game "$(dirname "$(command -v lockstepd)")/example/skirmish.so")
soak_flags=("${skirmish[@]}" --room-size 2 --match-frames 1200)

# usage NAME: that daemon's memory in KB, its descriptors and its child processes.
usage() {
    local process=/proc/${pid[$1]}
    echo "$(awk '$1 == "RssAnon:" { print $2 }' "$process/status")" \
        "$(find "$process/fd" -mindepth 1 | wc -l) $(pgrep --count --parent "${pid[$1]}")"
}

# rested_usage NAME: once it has closed what it closes in the background.
rested_usage() {
    sleep 3
    ls -l "/proc/${pid[$1]}/fd" >>descriptors.txt # to be read if it fails
    usage "$1"
}

# kill_worker NAME: one that has a room.
kill_worker() {
    kill -KILL "$(ask "$1" /v1/workers | jq 'first(.workers[] | select(.rooms != [])).pid')"
}

# harm MINUTE
harm() {
    local names=(a b c)
    if (($1 % 2 == 1)); then
        await kill_worker "${names[$1 / 2 % 3]}"
        return
    fi
    local name=${names[1 + $1 / 2 % 2]}
    if (($1 % 6 == 0)); then
        crash_member "$name"
    else
        kill_member "$name"
    fi
    restart_member "$name" "${soak_flags[@]}"
}

# peak_kb FIRST LAST: the most memory that it had in those minutes.
peak_kb() {
    awk -v first="$1" -v last="$2" 'NR >= first && NR <= last && $1 > peak { peak = $1 } END { print peak }' usage.txt
}

bench_soak() {
    local minutes=${1:-60} name minute idle began
    [[ $minutes =~ ^[1-9][0-9]*$ ]] || { echo "soak=$minutes: give a number of minutes" >&2 && exit 2; }
    # Each pool thread's cache of freed blocks fills over hours, to 5 MB in all, which would hide a leak.
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 start_fleet "${soak_flags[@]}"
    # A daemon opens some things only for its first player.
    lockstep bots --server "${udp[a]}" "${skirmish[@]}" --count 2 --seconds 1 >/dev/null
    await says a /v1/results '.results != []'
    idle=$(rested_usage a)
    start_soaks --count 4 "${skirmish[@]}" --soak $((60 * minutes + 20))s
    began=$SECONDS
    for ((minute = 1; minute <= minutes; minute++)); do
        sleep $((began + 60 * minute - SECONDS))
        usage a >>usage.txt
        echo "minute $minute: a has $(tail -1 usage.txt) KB, descriptors and workers" >&2
        harm "$minute"
    done
    end_soaks "${skirmish[@]}"
    figure "workers killed; rooms taken over" "$(count_events game_fault); $(count_events room_taken)"

    local quarter=$(((minutes + 3) / 4)) early late rested
    early=$(peak_kb $((minutes > 1 ? quarter + 1 : 1)) $((2 * quarter)))
    late=$(peak_kb $((minutes - quarter + 1)) "$minutes")
    figure "a's memory, second and last quarter" "$early KB; $late KB"
    rested=$(rested_usage a)
    figure "its descriptors and workers, before; after" "${idle#* }; ${rested#* }"
    ((late <= early + early / 10)) || fail "its memory has grown"
    [[ ${rested#* } == "${idle#* }" ]] || fail "it has kept descriptors or workers"
}
