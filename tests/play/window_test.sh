# shellcheck shell=bash
# The real window on an X server of its own, with real key and mouse events.

# shellcheck source=tests/system/daemon.sh
source "$LOCKSTEP_SOURCE/tests/system/daemon.sh"
unset DISPLAY WAYLAND_DISPLAY
export SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 DBUS_SESSION_BUS_ADDRESS=disabled:

# An X server that is killed outright leaves its socket behind.
stop_display() {
    kill "$display"
    wait "$display" || true
    end_own_jobs
}

has_window_program() {
    [[ -x $LOCKSTEP_BIN/lockstep-play ]] || skip "lockstep-play and its tests need SDL2 to be built"
}

start_display() {
    has_window_program
    has Xvfb xdotool
    Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x720x24 3>display 2>/dev/null &
    display=$!
    trap stop_display EXIT
    eventually grep -q . display
    DISPLAY=:$(<display)
    export DISPLAY SDL_VIDEODRIVER=x11
}

has_title() {
    xdotool search --all --onlyvisible --pid "$player" --name "^Lockstep: $1" >window
}

# open_window TITLE [FLAG]...: sets player, and waits for that title. The window is made a quarter
# of its size, which is quicker to draw, and has the pointer and so the keyboard.
open_window() {
    lockstep-play "${@:2}" 2>complaints &
    player=$!
    eventually has_title "$1"
    xdotool windowsize --sync "$(<window)" 320 180 windowraise "$(<window)" mousemove 20 90
}

leave() {
    xdotool key ctrl+q
    wait "$player" || fail "the window exited with $?: $(cat complaints)"
}

# place ID X: puts an interactable 1 m east of X, 0.
place() {
    console_says "tp $2 0 0" .ok
    eventually console_says 'show player' "(.x - $2 | fabs) < 0.01"
    console_says "ci $1" .ok
}

test_keys_and_the_mouse_play_a_match_on_a_daemon() {
    start_display
    start_daemon --world empty --room-size 1 --late wait --late-wait 2m --silence 2m
    open_window Playing --server "$udp" --name 阿明
    console_says players '.players[0].name == "阿明"'

    xdotool keydown w
    eventually console_says 'show player' '.y > 1 and .x == 0'
    xdotool keyup w key 2 # the skill is run after the last step
    eventually console_says 'show cues' 'any(.cues[]; .value == "mend")'

    place 1004 0
    place 1002 0.5
    eventually console_says 'show list' '[.rows[] | [.id, .selected]] == [[1004, true], [1002, false]]'
    xdotool click 5
    eventually console_says 'show list' '.rows[1].selected'
    eventually uses_the_flower
    eventually uses_the_ore

    leave
    await room_ended
    [[ -z $(events desync) ]]
    stop_daemon
}

# A press is ignored while the character is busy, so these are repeated until one counts.
uses_the_flower() {
    console_says 'show player' '.bag["5"] >= 1' || { xdotool key f && sleep 0.3 && false; }
}

uses_the_ore() {
    console_says 'show cues' 'any(.cues[]; .value == "mine")' ||
        { xdotool mousemove 215 88 click 1 && sleep 0.3 && false; }
}

test_a_match_is_watched_and_its_replay_is_sought_in() {
    start_display
    start_daemon --room-size 1 --silence 2m
    lockstep bots --server "$udp" --count 1 >/dev/null &
    await room_started
    open_window Watching --server "$udp" --watch oldest
    api 200 GET /v1/rooms
    expect_json reply '.[0].rooms[0].spectators == 1'
    eventually console_says rooms '.rooms[0].frame > 20'
    console_says close .ok
    eventually has_title 'The match is over'
    xdotool key Escape
    wait "$player"
    await room_ended
    local last
    last=$(events room_ended | jq .frames)

    open_window '(Replaying|Paused)' data/replays/*.lsr
    xdotool key End
    eventually has_title "Paused at frame $last\$"
    xdotool key comma
    eventually has_title "Paused at frame $((last - 1))\$"
    xdotool key Left Home period
    eventually has_title 'Paused at frame 1$'
    xdotool mousemove 150 170 mousedown 1 mousemove 319 170 mouseup 1
    eventually has_title "Paused at frame $last\$"
    leave
    stop_daemon
}

test_a_host_waits_for_its_guest_and_ends_the_match_as_it_leaves() {
    start_display
    open_window 'Waiting for more' --host --listen 127.0.0.1:0 --room-size 2 --world arena
    udp=$(grep -o '127.0.0.1:[0-9]*' complaints)
    lockstep bots --server "$udp" --count 1 --json >guest &
    local guest=$!
    eventually has_title Playing
    expect_status 1 lockstep bots --server "$udp" --count 2
    expect_text err "the host's match has started"
    leave
    wait "$guest"
    expect_json guest '.[-1] | .finished == 1 and .desyncs == 0'
}

test_what_cannot_be_played_is_refused_before_a_window_opens() {
    has_window_program
    expect_status 2 lockstep-play --host --server 127.0.0.1:1
    expect_text err 'choose one of'
    expect_status 1 lockstep-play --host --listen 127.0.0.1:0 --world valey
    expect_text err valey
    echo nonsense >broken.lsr
    expect_status 1 lockstep-play broken.lsr
    expect_text err broken.lsr
    SDL_VIDEODRIVER=x11 expect_status 1 lockstep-play --host --listen 127.0.0.1:0
    expect_text err 'cannot open a window'
}

run_tests "$@"
