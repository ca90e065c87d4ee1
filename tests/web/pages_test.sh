# shellcheck shell=bash
# One operator's visit to every page, in a real browser, while a match is played and then replayed.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
# shellcheck source=tests/web/browser.sh
source "$LOCKSTEP_SOURCE/tests/web/browser.sh"

# shows_color R,G,B: waits until the map has a pixel of just that colour.
shows_color() {
    page_value "((canvas) => canvas && new Uint32Array(
        canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)
        .includes(new Uint32Array(new Uint8Array([$1, 255]).buffer)[0]))(find('canvas'))" >/dev/null
}

sign_in() {
    visit "http://$http/"
    type_into '#token' 'wrong{Enter}'
    sees .error 'does not accept'
    type_into '#token' "$(<data/admin.token){Enter}"
    sees .empty 'No room is open'
    click button 'Sign out'
    visit "http://$http/#token=$(<data/admin.token)"
    sees .empty 'No room is open'
    page_value '!location.href.includes("token")' >/dev/null
}

look_at_the_world() {
    click 'nav a' 'World map'
    shows_color 255,154,213 # a note's pin
    click .chip notes
    sees '.chip[aria-pressed=false]' notes
    click .row '<img src=x>'
    sees 'aside h2' '<img src=x>'
    type_into 'aside input' 'winch sluice{Enter}'
    sees dd 900501
    click option arena
    sees .bar '0 blocks'
}

watch_the_room() {
    click 'nav a' Rooms
    sees '.room bdi' '<script>'
    page_value "find('.room tr', '<script>').querySelector('meter')" >/dev/null
    click a 'Live map'
    sees '.row bdi' '<script>'
    shows_color 77,163,255 # the first seat
    click .row 'Villager'
    sees '.tree .leaf'
}

use_the_console() {
    click '.bar a' Console
    type_into '#command' 'play{Tab}{Enter}nonsense{Enter}'
    sees '.log pre' '<script>'
    sees '.log .bad' nonsense
    type_into '#command' 'use 1{Enter}level 7{Enter}'
    eventually seat_has_level 1 7
    type_into '#command' '{Up}{Up}{Up}{Up}'
    page_value "find('#command').value === 'players'" >/dev/null
}

seat_has_level() {
    call POST /v1/command "{\"command\": \"show player\", \"seat\": $1}"
    expect_json reply ".[0].level == $2"
}

read_the_report_and_the_replay() {
    local frame last
    frame=$(events desync | jq -s '.[0].frame')
    last=$(events room_ended | jq '.frames')
    click 'nav a' Replays
    sees 'td bdi' '<script>'
    click button Download
    eventually cmp "Downloads/$room.lsr" "data/replays/$room.lsr"
    click .badge desync
    sees '.desync tr' 9999
    click '.desync a' 'Replay at this frame'
    sees .bar "frame $frame of"
    click '[title="One frame back"]'
    sees .bar "frame $((frame - 1)) of"
    type_into '[type=range]' '{Home}'
    sees .bar 'frame 0 of'
    click option 16
    click .primary Play
    page_value "find('.bar').textContent.replaceAll(',', '').includes('frame $last of')" >/dev/null
    sees .primary Play
    visit "http://$http/#/replays/unknown"
    sees .empty 'no replay of room unknown'
}

test_every_page_works_and_shows_names_as_text() {
    mkdir mine
    echo '{"valley": [{"at": [0, 20], "text": "<img src=x>"}]}' >mine/notes.json
    start_daemon --content builtin --content mine --silence 2m --checksum-every 5
    open_browser
    sign_in
    look_at_the_world

    open_room '{"players": ["<script>", "ann"], "world": "empty"}'
    lockstep bots "${tickets[@]}" --cheat 1 >/dev/null &
    await desync
    console_says 'spawn villager' .ok
    watch_the_room
    use_the_console
    console_says close .ok
    await room_ended
    read_the_report_and_the_replay

    click 'nav a' Rooms
    sees .tile
    stop_daemon
    sees '#trouble:not([hidden])' 'does not answer'
    page_errors >errors
    [[ ! -s errors ]] || fail "$(cat errors)"
}

run_tests "$@"
