# shellcheck shell=bash
# The files of the pages, and the routes behind them.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"

# get STATUS PATH [NAME=VALUE]...
get() {
    local query=() pair status
    for pair in "${@:3}"; do
        query+=(--data-urlencode "$pair")
    done
    status=$(call GET "$2" '' --get "${query[@]}")
    [[ $status == "$1" ]] || fail "$2 gave $status, not $1: $(head -c 2000 reply)"
}

test_the_pages_need_no_token_and_nothing_else_is_served() {
    start_daemon
    local path token=''
    [[ $(call GET / '' --dump-header head) == 200 ]]
    cmp reply "$LOCKSTEP_SOURCE/server/web/pages/index.html"
    expect_text head "Content-Security-Policy: default-src 'none'; script-src 'self';"
    expect_text head 'X-Content-Type-Options: nosniff'
    [[ $(call GET /app.js '' --dump-header head) == 200 ]]
    expect_text head 'Content-Type: text/javascript'
    for path in /missing.js /../jsconfig.json /..%2fweb.c /app.js/ /app.js.c /.js; do
        [[ $(call GET "$path") == 40[04] ]] || fail "$path was served"
    done
    stop_daemon
}

test_the_backends_token_sees_nothing_of_a_match() {
    LOCKSTEP_BACKEND_TOKEN=for-backends start_daemon
    local path token=for-backends
    for path in map rooms/r/{map,view} replays replays/r/{map,views} desyncs; do
        get 403 "/pages/$path"
        token=wrong get 401 "/pages/$path"
    done
    stop_daemon
}

test_a_world_has_its_map_and_the_notes_as_they_are_now() {
    mkdir mine
    echo '{"arena": [{"at": [1, 2], "text": "Ambush"}]}' >mine/notes.json
    start_daemon --content builtin --content mine
    get 200 /pages/map
    expect_json reply '.[0] | .world == "valley" and any(.map.groups[]; .name == "sluice")'
    get 200 /pages/map world=arena
    expect_json reply '.[0].notes == [{x: 1, y: 2, text: "Ambush"}]'
    echo '{' >mine/notes.json
    get 200 /pages/map world=arena
    expect_json reply '.[0] | .map.world == "arena" and (.notes_error | contains("notes.json"))'
    get 422 /pages/map world=nowhere
    expect_text reply nowhere
    get 400 /pages/map "world=$(printf '%0100d' 0)"
    stop_daemon
}

test_a_replay_shows_what_the_room_showed() {
    start_daemon --room-size 3 --snapshot-every 20 --checksum-every 5
    lockstep bots --server "$udp" --count 3 --cheat 1 >/dev/null &
    await desync
    room=$(events desync | jq -r .room)
    console_says pause .ok
    get 200 "/pages/rooms/$room/map"
    jq .map reply >live_map
    get 200 "/pages/rooms/$room/view"
    expect_json reply '.[0].view | (.players | length) == 3 and (has("you") | not)'
    mv reply live
    get 404 "/pages/replays/$room/map"
    console_says close .ok
    await room_ended
    get 404 "/pages/rooms/$room/view"

    local frame last step
    frame=$(jq .frame live)
    last=$(events room_ended | jq .frames)
    get 200 "/pages/replays/$room/map"
    jq .map reply | cmp - live_map
    expect_json reply ".[0].frames == $last"
    step=$((last / 4))
    get 200 "/pages/replays/$room/views" frame=3 count=60 "step=$step"
    expect_json reply "[.[0].views[] | .frame, .view.frame] == [range(3; $last; $step), $last | ., .]"
    get 200 "/pages/replays/$room/views" "frame=$frame"
    jq -c '.views[]' reply | cmp - <(jq -c . live)
    get 400 "/pages/replays/$room/views" "frame=$((last + 1))"
    get 400 "/pages/replays/$room/views" count=61

    printf '{"cut short\n{"version":' >>"data/replays/$room.desync.jsonl"
    get 200 /pages/desyncs
    expect_json reply '.[0].desyncs | length == 1 and .[0].player == "cheat-1"'
    get 200 /pages/desyncs room=other
    expect_json reply '.[0].desyncs == []'
    get 400 /pages/desyncs room=../x

    head -c -20 "data/replays/$room.lsr" >data/replays/cut.lsr
    get 200 /pages/replays/cut/map
    expect_json reply '.[0] | has("damage")'
    stop_daemon
}

test_replays_are_listed_by_the_page_and_a_broken_one_is_refused() {
    start_daemon
    local name
    for name in r{10..39}; do
        echo nonsense >"data/replays/$name.lsr"
    done
    get 200 /pages/replays
    expect_json reply '.[0] | .more and [.replays[].room] == [range(39; 14; -1) | "r\(.)"]'
    get 200 /pages/replays before=r15
    expect_json reply '.[0] | (.more | not) and (.replays | length) == 5 and .replays[0].bytes == 9'
    get 422 /pages/replays/r10/views
    stop_daemon
}

test_a_stalled_disk_holds_up_no_frame_and_its_queue_is_bounded() {
    start_daemon --room-size 1 --silence 2m
    lockstep bots --server "$udp" --count 1 >/dev/null &
    await room_started
    mkfifo data/replays/stalled.lsr
    call GET /pages/replays/stalled/map >stalled &
    local callers=($!) i frame
    exec 7>data/replays/stalled.lsr # returns once the daemon is reading it
    for i in {1..16}; do
        (exec 7>&- && call GET /pages/replays/none/map >"status$i") &
        callers+=($!)
    done
    eventually grep -q 503 status{1..16}
    get 200 /pages/replays
    console_says rooms .ok
    frame=$(jq '.rooms[0].frame' reply)
    eventually console_says rooms ".rooms[0].frame > $frame"
    exec 7>&-
    wait "${callers[@]}"
    [[ $(<stalled) == 422 && $(grep -l 404 status* | wc -l) == 15 ]]
    stop_daemon
}

test_a_relay_has_nothing_to_draw() {
    start_daemon --game relay
    open_room '{"players": ["ann"]}'
    get 200 "/pages/rooms/$room/view"
    expect_json reply '. == [{frame: 0}]'
    get 200 /pages/map
    expect_json reply '.[0] | has("map") | not'
    stop_daemon
}

run_tests "$@"
