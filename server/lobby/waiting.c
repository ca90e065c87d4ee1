/* Those in the queue: who they are, and why one may have to leave it without a room. */
#include <string.h>

#include "lobby/internal.h"
#include "wire/recent_keys.h"

enum { MAX_WITHDRAWN = 4096 };

static const char withdrawn_text[] = "the ticket was withdrawn from the queue";

/* The next that waits, from connection `*at` on; or NULL. */
static ls_connection *next_waiting(ls_lobby *lobby, uint32_t *at)
{
    while (*at < lobby->settings.connections && ls_queue_count(lobby->queue) > 0) {
        ls_connection *connection = &lobby->connections[(*at)++];
        if (ls_connection_is(connection, LS_CONNECTION_QUEUED))
            return connection;
    }
    return NULL;
}

/* A guest's name is only their own word, and must not cost another their place. */
static bool is_same_player(const ls_connection *a, const ls_connection *b)
{
    return memcmp(a->player.key, b->player.key, LS_KEY_BYTES) == 0 ||
           (!a->is_guest && !b->is_guest && strcmp(a->player.name, b->player.name) == 0);
}

bool ls_waiting_make_way(ls_lobby *lobby, ls_connection *newcomer)
{
    if (ls_recent_keys_has(&lobby->withdrawn, newcomer->player.key)) {
        ls_connection_refuse(lobby, newcomer, LS_REASON_KICKED, withdrawn_text);
        return false;
    }
    uint32_t at = 0;
    for (ls_connection *other; (other = next_waiting(lobby, &at));)
        if (is_same_player(other, newcomer))
            ls_connection_refuse(lobby, other, LS_REASON_REPLACED,
                                 "the player has joined the queue from elsewhere");
    return true;
}

void ls_waiting_check_builds(ls_lobby *lobby)
{
    uint32_t at = 0;
    for (ls_connection *waiting; (waiting = next_waiting(lobby, &at));) {
        bool has_build = false;
        for (size_t build = 0; build < lobby->build_count; build++)
            has_build |= lobby->builds[build].rules == waiting->rules;
        if (!has_build)
            ls_connection_refuse(lobby, waiting, LS_REASON_BUSY,
                                 "the server's builds have changed");
    }
}

bool ls_lobby_withdraw(ls_lobby *lobby, const char *name)
{
    uint32_t at = 0, before = ls_queue_count(lobby->queue);
    for (ls_connection *waiting; (waiting = next_waiting(lobby, &at));) {
        if (strcmp(waiting->player.name, name) != 0)
            continue;
        ls_recent_keys_add(&lobby->withdrawn, waiting->player.key, MAX_WITHDRAWN);
        ls_connection_refuse(lobby, waiting, LS_REASON_KICKED, withdrawn_text);
    }
    return ls_queue_count(lobby->queue) < before;
}

typedef struct listing {
    const ls_lobby *lobby;
    uint64_t now_ms;
    ls_waiting_visitor *visit;
    void *context;
} listing;

static void list(void *context, const ls_queue_entry *entry, uint64_t since_ms)
{
    const listing *l = context;
    l->visit(l->context, &l->lobby->connections[entry->id].player, entry, l->now_ms - since_ms);
}

void ls_lobby_each_waiting(const ls_lobby *lobby, uint64_t now_us, ls_waiting_visitor *visit,
                           void *context)
{
    ls_queue_each(lobby->queue, list, &(listing){lobby, now_us / 1000, visit, context});
}
