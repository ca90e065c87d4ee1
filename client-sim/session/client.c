/* liblockstep: a session, tied to a link and the system's clock. */
#include <sodium.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

#include "base/memory.h"
#include "base/text.h"
#include "game/globals.h"
#include "game/interface.h"
#include "session/driver.h"
#include "session/session.h"

enum { DEFAULT_PORT = 7777, MAX_BUFFER_FRAMES = 60 };

/* The least that a caller's struct can be: what the first release had. */
#define FIRST_CONFIG_SIZE (offsetof(ls_client_config, context) + sizeof(void *))

struct ls_client {
    ls_game game;
    ls_addresses server;
    ls_client_session *session;
    ls_link *link;
    bool has_the_globals;
};

static void free_client(ls_client *client)
{
    if (client->has_the_globals)
        ls_globals_release(&client->game);
    free(client);
}

uint64_t ls_client_now_us(void)
{
#ifdef _WIN32
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (uint64_t)(count.QuadPart / per_second.QuadPart * 1000000 +
                      count.QuadPart % per_second.QuadPart * 1000000 / per_second.QuadPart);
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
#endif
}

static bool use_ticket(ls_client *client, const ls_client_config *from,
                       ls_client_session_config *to, ls_error *error)
{
    ls_ticket ticket;
    if (!ls_ticket_open(from->ticket, &ticket, error))
        return false;
    to->credentials.identity = ls_identity_of_secret(ticket.client_secret);
    sodium_memzero(ticket.client_secret, sizeof ticket.client_secret);
    to->credentials.knows_server = true;
    memcpy(to->credentials.server_key, ticket.server_key, LS_KEY_BYTES);
    memcpy(to->ticket, ticket.signed_part, ticket.signed_size);
    to->ticket_size = ticket.signed_size;
    return ls_addresses_resolve(from->server ? from->server : ticket.address, DEFAULT_PORT,
                                &client->server, error);
}

static bool copy_plain(char *to, size_t capacity, const char *from, const char *what,
                       ls_error *error)
{
    if (from && (strlen(from) >= capacity || !ls_text_is_plain(from)))
        return LS_FAIL(error, "%s must be at most %zu bytes of UTF-8, with no control characters",
                       what, capacity - 1);
    ls_text_copy(to, capacity, from ? from : "");
    return true;
}

static bool be_guest(ls_client *client, const ls_client_config *from, ls_client_session_config *to,
                     ls_error *error)
{
    if (!from->server)
        return LS_FAIL(error, "give a ticket, or a server to join as a guest");
    to->credentials.identity = ls_identity_random();
    size_t key_size = 0;
    to->credentials.knows_server = from->server_key != NULL;
    if (to->credentials.knows_server &&
        (sodium_hex2bin(to->credentials.server_key, LS_KEY_BYTES, from->server_key,
                        strlen(from->server_key), NULL, &key_size, NULL) != 0 ||
         key_size != LS_KEY_BYTES))
        return LS_FAIL(error, "the server's key must be 64 hex digits");
    to->spectator = from->watch != NULL;
    return copy_plain(to->name, sizeof to->name, from->name, "a name", error) &&
           copy_plain(to->room, sizeof to->room, from->watch, "a room's id", error) &&
           ls_addresses_resolve(from->server, DEFAULT_PORT, &client->server, error);
}

/* Leaves a reference in `to->content`, or NULL. */
static bool take_game(ls_client *client, const ls_client_config *from, ls_content *shared,
                      ls_client_session_config *to, ls_error *error)
{
    if (shared) {
        to->game = shared->game;
        to->content = ls_content_retain(shared);
        return true;
    }
    if (!from->game)
        return LS_FAIL(error, "give a game");
    to->game = &client->game;
    if (!ls_game_adopt(from->game, &client->game, error) || !ls_globals_take(&client->game, error))
        return false;
    client->has_the_globals = client->game.uses_globals;
    if (from->content.size > 0)
        to->content = ls_content_open(to->game, from->content, error);
    return from->content.size == 0 || to->content;
}

static bool check_timing(const ls_client_config *config, ls_error *error)
{
    if (config->buffer_frames < LS_BUFFER_OFF || config->buffer_frames > MAX_BUFFER_FRAMES)
        return LS_FAIL(error,
                       "buffer_frames is %d; use LS_BUFFER_ADAPTIVE, LS_BUFFER_OFF or 1 to %d",
                       config->buffer_frames, MAX_BUFFER_FRAMES);
    if (config->rollback_frames > LS_MAX_ROLLBACK_FRAMES)
        return LS_FAIL(error, "rollback_frames is %u; use 1 to %d, or 0 for no rollback",
                       config->rollback_frames, LS_MAX_ROLLBACK_FRAMES);
    if (config->input_delay_frames > LS_MAX_INPUT_DELAY_FRAMES)
        return LS_FAIL(error, "input_delay_frames is %u; use 0 to %d", config->input_delay_frames,
                       LS_MAX_INPUT_DELAY_FRAMES);
    return config->input_delay_frames == 0 || config->rollback_frames > 0 ||
           LS_FAIL(error, "input_delay_frames is only for rollback; set rollback_frames too");
}

static bool start(ls_client *client, const ls_client_config *from, const ls_client_extras *extras,
                  ls_error *error)
{
    if (sodium_init() < 0)
        return LS_FAIL(error, "libsodium cannot start");
    if (!check_timing(from, error))
        return false;
    ls_client_session_config to = {
        .buffer_frames = from->buffer_frames,
        .rollback_frames = from->rollback_frames,
        .input_delay_frames = from->input_delay_frames,
        .stopwatch_us = ls_client_now_us,
        .on_frame = from->on_frame,
        .on_cue = from->on_cue,
        .on_predicted_cue = from->on_predicted_cue,
        .sample = extras->sample,
        .context = from->context,
    };
    if (!(from->ticket ? use_ticket : be_guest)(client, from, &to, error) ||
        !take_game(client, from, extras->content, &to, error))
        return false;

    client->link = ls_link_dial(&client->server, extras->impairment, error);
    if (client->link) {
        ls_transport transport = ls_link_transport(client->link);
        client->session = ls_client_session_create(&to, &transport);
    }
    ls_content_release(to.content);
    sodium_memzero(&to.credentials, sizeof to.credentials);
    return client->link != NULL;
}

ls_client *ls_client_open_with(const ls_client_config *config, const ls_client_extras *extras,
                               ls_error *error)
{
    ls_client *client = ls_alloc(1, sizeof *client);
    if (start(client, config, extras, error))
        return client;
    free_client(client);
    return NULL;
}

ls_client *ls_client_open(const ls_client_config *config, ls_sink error)
{
    ls_error why = {"set the config's size to sizeof(ls_client_config)"};
    ls_client *client = NULL;
    if (config && config->size >= FIRST_CONFIG_SIZE) {
        ls_client_config known = {0};
        memcpy(&known, config, LS_MIN(config->size, sizeof known));
        client = ls_client_open_with(&known, &(ls_client_extras){0}, &why);
    }
    if (!client && error.write)
        error.write(error.context, why.text, strlen(why.text));
    return client;
}

void ls_client_close(ls_client *client)
{
    if (!client)
        return;
    ls_client_session_leave(client->session);
    ls_link_close(client->link);
    ls_client_session_destroy(client->session);
    free_client(client);
}

uint32_t ls_client_update(ls_client *client, uint32_t buttons)
{
    return ls_client_update_words(client, (const uint32_t[LS_MAX_INPUT_WORDS]){buttons});
}

uint32_t ls_client_update_words(ls_client *client, const uint32_t *words)
{
    uint64_t now_us = ls_client_now_us();
    ls_transport_events events = ls_client_session_events(client->session);
    ls_link_receive(client->link, now_us, &events);
    ls_client_session_update(client->session, words, now_us);
    ls_link_flush(client->link, now_us);
    return ls_client_session_state(client->session);
}

void ls_client_get_status(const ls_client *client, ls_client_status *status)
{
    ls_client_status whole = ls_client_session_status(client->session);
    whole.size = status->size;
    memcpy(status, &whole, LS_MIN(status->size, sizeof whole));
}

const void *ls_client_match(const ls_client *client)
{
    const ls_match *match = ls_client_session_match(client->session);
    return match ? ls_match_state(match) : NULL;
}

const void *ls_client_predicted_match(const ls_client *client)
{
    const ls_match *match = ls_client_predicted(client);
    return match ? ls_match_state(match) : NULL;
}

bool ls_client_pose(const ls_client *client, ls_pose *pose)
{
    return ls_client_session_pose(client->session, pose);
}

bool ls_client_command(ls_client *client, const void *data, size_t size)
{
    return ls_client_session_command(client->session, (ls_bytes){data, size}, ls_client_now_us());
}

uint64_t ls_client_due_us(const ls_client *client)
{
    return LS_MIN(ls_client_session_due_us(client->session), ls_link_due_us(client->link));
}

intptr_t ls_client_descriptor(const ls_client *client)
{
    return ls_link_descriptor(client->link);
}

ls_match *ls_client_confirmed(const ls_client *client)
{
    return ls_client_session_match(client->session);
}

const ls_match *ls_client_predicted(const ls_client *client)
{
    return ls_client_session_predicted_match(client->session);
}

void ls_client_drop_out(ls_client *client)
{
    ls_client_session_drop_out(client->session);
}
