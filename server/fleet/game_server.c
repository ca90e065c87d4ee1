#include "fleet/game_server.h"

#include "base/memory.h"
#include "base/text.h"
#include "document/lenient.h"

/* The port named "game", or else the first. */
static uint16_t game_port(const cJSON *status)
{
    const cJSON *chosen = ls_get_first(status, "ports");
    for (const cJSON *port = chosen; port; port = port->next)
        if (ls_string_is(port, "name", "game"))
            chosen = port;
    int number = ls_get_int(chosen, "port", 0);
    return number > 0 && number <= UINT16_MAX ? (uint16_t)number : 0;
}

bool ls_game_server_read(ls_bytes json, ls_game_server *server)
{
    cJSON *root = cJSON_ParseWithLength((const char *)json.data, json.size);
    const cJSON *whole = ls_get_item(root, "result") ? ls_get_item(root, "result") : root;
    const cJSON *status = ls_get_item(whole, "status");
    const cJSON *labels = ls_get_item(ls_get_item(whole, "object_meta"), "labels");
    *server = (ls_game_server){
        .port = game_port(status),
        .allocated = ls_string_is(status, "state", "Allocated"),
        .labelled_to_drain = ls_string_is(labels, "lockstep-drain", "true"),
    };
    bool valid = cJSON_IsObject(status);
    if (valid) {
        ls_text_copy(server->host, sizeof server->host, ls_get_string(status, "address"));
        /* A number of 64 bits comes as a string. */
        const char *count =
            ls_get_string(ls_get_item(ls_get_item(status, "counters"), "rooms"), "count");
        if (!ls_parse_integer(count, 0, INT64_MAX, &server->rooms))
            server->rooms = 0;
        const cJSON *matches = ls_get_item(ls_get_item(status, "lists"), "matches");
        for (const cJSON *match = ls_get_first(matches, "values"); match; match = match->next)
            if (cJSON_IsString(match))
                ls_words_add(&server->matches, ls_strdup(match->valuestring));
    }
    cJSON_Delete(root);
    return valid;
}

void ls_game_server_free(ls_game_server *server)
{
    ls_words_free_copies(&server->matches);
}
