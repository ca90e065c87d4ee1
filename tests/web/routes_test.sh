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

# post STATUS PATH BODY
post() {
    [[ $(call POST "$2" "$3") == "$1" ]] || fail "$2 did not give $1 for $3: $(head -c 2000 reply)"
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
    for path in ping map notes rooms/r/{map,view} replays/r/{map,views} desyncs; do
        get 403 "/pages/$path"
        token=wrong get 401 "/pages/$path"
    done
    for path in command notes; do
        post 403 "/pages/$path" '{}'
    done
    stop_daemon
}

test_a_command_goes_only_where_it_is_sent() {
    start_daemon
    open_room '{"players": ["ann"]}'
    post 400 /pages/command '{"command": "close"}'
    expect_text reply 'no room is chosen'
    post 400 /pages/command "{\"command\": \"kick\", \"room\": \"$room\"}"
    expect_text reply 'no player is chosen'
    post 400 /pages/command '{"command": "kick", "room": "ended", "seat": 0}'
    post 200 /pages/command '{"command": "rooms", "room": "ended", "seat": 0}'
    expect_json reply '.[0].rooms[0].players[0].state == "held"'
    post 200 /pages/command "{\"command\": \"kick\", \"room\": \"$room\", \"seat\": 0}"
    expect_text reply 'kicked ann'
    stop_daemon
}

test_the_world_map_follows_the_files_and_the_rooms_do_not() {
    mkdir -p mine/worlds
    start_daemon --content builtin --content mine
    get 200 /pages/map
    expect_json reply '.[0] | .world == "valley" and any(.map.groups[]; .name == "sluice")'
    get 200 /pages/notes
    local stamp
    stamp=$(jq .stamp reply)
    get 422 /pages/map world=isle
    expect_text reply isle

    echo '{"isle": {"entities": [{"guid": 999000000, "template": "wolf", "at": [0, 0]}]}}' >mine/worlds/a.json
    get 200 /pages/notes
    expect_json reply ".[0] | .stamp != $stamp and .free_guid == 999000001"
    get 200 /pages/map world=isle
    expect_json reply '.[0] | .report == "" and (.stale | not)'
    api 400 POST /v1/rooms '{"players": ["ann"], "world": "isle"}'

    echo '{' >mine/worlds/a.json
    get 200 /pages/map world=isle
    expect_json reply '.[0] | .stale and (.report | contains("a.json:1")) and .map.world == "isle"'
    get 400 /pages/map "world=$(printf '%0100d' 0)"
    stop_daemon
}

test_the_free_guid_is_not_one_that_a_tiled_map_will_give() {
    mkdir mine
    start_daemon --content builtin --content mine
    get 200 /pages/notes
    expect_json reply '.[0].free_guid == 930001' # hollow's base is 910000

    echo '<map orientation="orthogonal" tilewidth="16" tileheight="16" nextobjectid="25000"/>' >mine/isle.tmx
    echo '{"isle": {"tiled": {"map": "isle.tmx", "guid_base": 2000000}}}' >mine/worlds.json
    get 200 /pages/notes
    expect_json reply '.[0].free_guid == 2040001'
    echo '{"isle": {"entities": [{"guid": 900101, "template": "wolf", "at": [0, 0]}]}}' >mine/worlds.json
    get 200 /pages/map
    expect_text reply 'give each entity its own, such as 930001'
    echo '{"isle": {"tiled": {"map": "isle.tmx", "guid_base": 999990000}}}' >mine/worlds.json
    get 200 /pages/notes
    expect_json reply '.[0] | has("free_guid") | not'
    stop_daemon
}

test_notes_are_written_for_a_world_that_has_nothing_else() {
    mkdir mine
    start_daemon --content builtin --content mine
    post 200 /pages/notes '{"world": "isle", "to": {"at": [1, 2], "text": "Ambush"}}'
    [[ $(ls -A mine) == notes.json ]]
    get 200 /pages/notes world=isle
    expect_json reply '.[0] | .writable and .notes == [{x: 1, y: 2, text: "Ambush"}] and any(.worlds[]; . == "isle")'
    console_says reload .ok
    get 200 /pages/map
    expect_text reply "warning: these notes are for 'isle'"
    echo '{' >mine/notes.json
    get 200 /pages/notes world=isle
    expect_json reply '.[0] | (has("notes") | not) and (.fault | contains("notes.json:1"))'
    stop_daemon
}

test_the_shipped_notes_are_not_written() {
    start_daemon
    get 200 /pages/notes
    expect_json reply '.[0] | (.writable | not) and (.notes | length) > 0'
    post 422 /pages/notes '{"world": "valley", "from": {"at": [0, 0], "text": "none"}}'
    expect_text reply 'a folder of your own'
    stop_daemon
}

# desync_frames [NAME=VALUE]...: prints the frames of all the pages of reports, a page a line.
desync_frames() {
    local next=()
    while get 200 /pages/desyncs "$@" "${next[@]}"; do
        jq -c '[.desyncs[].frame]' reply
        mapfile -t next < <(jq -r '.next // {} | to_entries[] | "\(.key)=\(.value)"' reply)
        ((${#next[@]} > 0)) || break
    done
}

test_desyncs_are_filtered_and_paged_newest_first() {
    start_daemon
    jq -nc 'range(1; 4) | {frame: ., player: "Ann", fields: [{name: "health"}]}' >data/replays/a.desync.jsonl
    jq -nc 'range(4; 8) | {frame: ., player: ["Ann", "Bob"][. % 2]}' >data/replays/b.desync.jsonl
    [[ $(desync_frames count=3 | xargs) == '[7,6,5] [4,3,2] [1]' ]]
    [[ $(desync_frames count=4 | xargs) == '[7,6,5,4] [3,2,1]' ]]
    [[ $(desync_frames count=2 search=bob | xargs) == '[7,5]' ]]
    [[ $(desync_frames search=EALT | xargs) == '[3,2,1]' ]]
    [[ $(desync_frames count=1 room=b search=ann | xargs) == '[6] [4]' ]]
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
    expect_json reply '.[0].desyncs | length == 1 and (.[0] | .player == "cheat-1" and now - .time_s < 600)'
    get 200 /pages/desyncs room=other
    expect_json reply '.[0].desyncs == []'
    get 400 /pages/desyncs room=../x

    head -c -20 "data/replays/$room.lsr" >data/replays/cut.lsr
    get 200 /pages/replays/cut/map
    expect_json reply '.[0] | has("damage")'
    stop_daemon
}

test_a_broken_replay_is_refused() {
    start_daemon
    echo nonsense >data/replays/broken.lsr
    get 422 /pages/replays/broken/views
    stop_daemon
}

test_a_stalled_disk_holds_up_no_frame_and_its_queue_is_bounded() {
    start_daemon --room-size 1 --silence 2m
    lockstep bots --server "$udp" --count 1 >/dev/null &
    await room_started
    touch data/replays/empty.lsr
    mkfifo data/replays/stalled.lsr
    call GET /pages/replays/stalled/map >stalled &
    local callers=($!) i frame
    exec 7>data/replays/stalled.lsr # returns once the daemon is reading it
    for i in {1..16}; do
        (exec 7>&- && call GET /pages/replays/empty/map >"status$i") &
        callers+=($!)
    done
    eventually grep -q 503 status{1..16}
    get 200 /pages/desyncs
    console_says rooms .ok
    frame=$(jq '.rooms[0].frame' reply)
    eventually console_says rooms ".rooms[0].frame > $frame"
    exec 7>&-
    wait "${callers[@]}"
    [[ $(<stalled) == 422 && $(grep -l 422 status* | wc -l) == 15 ]]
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
