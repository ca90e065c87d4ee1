#!/usr/bin/env bash
# `lockstep ticket`.
# shellcheck source=tests/support/script.sh
source "$LOCKSTEP_SOURCE/tests/support/script.sh"

sign() {
    lockstep ticket sign --key key --server example.com:7777 --server-key "$(<public)" "$@"
}

test_keygen_never_replaces_a_file() {
    lockstep ticket keygen key >public
    [[ $(stat -c %a key) == 600 ]]
    expect_status 0 lockstep ticket keygen key
    cmp out public
    echo "my notes" >notes
    expect_status 1 lockstep ticket keygen notes
    expect_text err "notes: not a key file"
    expect_text notes "my notes"
}

# The seed and the public key are those of RFC 8032's first test.
test_a_key_file_of_format_1_opens_as_an_editor_saves_it() {
    printf '\xef\xbb\xbflockstep-key 1 %s\r\n' \
        9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60 >key
    expect_status 0 lockstep ticket keygen key
    expect_text out d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a
}

test_inspect_shows_and_checks_what_sign_wrote() {
    lockstep ticket keygen key >public
    local ticket
    ticket=$(sign --player 小明 --rating -5 --party us --party-size 2)
    expect_status 0 lockstep ticket inspect --json --trust "$(<public)" "$ticket"
    expect_json out '.[0] | .player == "小明" and .rating == -5 and .party_size == 2 and
        .server == "example.com:7777" and .expires_s > now'
    expect_status 1 lockstep ticket inspect --trust "$(lockstep ticket keygen other)" "$ticket"
    expect_text err "does not trust"
    expect_status 1 lockstep ticket inspect "${ticket:0:90}"
    expect_text err "cut short"
}

test_sign_names_what_is_wrong() {
    lockstep ticket keygen key >public
    expect_status 2 sign
    expect_text err "--player"
    expect_status 1 sign --player 123456789012345678901234567890123
    expect_text err "--player is too long: 33 bytes of UTF-8, and the limit is 32"
    expect_status 1 sign --player ''
    expect_text err "the player's name is empty"
    expect_status 1 sign --player $'an\tn'
    expect_text err "--player has the control character U+0009, at byte 3"
    expect_status 1 sign --player ann --party $'Ren\xe9' --party-size 2
    expect_text err "--party is not UTF-8, at byte 4"
    expect_status 1 sign --player ann --server-key abc
    expect_text err "--server-key: a public key is 64 hex digits"
}

run_tests "$@"
