#include "fleet/game_server.h"

#include <cJSON.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *text_of(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : "";
}

/* The port named "game", or else the first. */
static uint16_t game_port(const cJSON *ports)
{
    const cJSON *chosen = cJSON_GetArrayItem(ports, 0), *port;
    cJSON_ArrayForEach(port, ports)
    {
        if (strcmp(text_of(port, "name"), "game") == 0)
            chosen = port;
    }
    const cJSON *number = member(chosen, "port");
    return cJSON_IsNumber(number) && number->valueint > 0 && number->valueint <= UINT16_MAX
               ? (uint16_t)number->valueint
               : 0;
}

bool ls_game_server_read(ls_bytes json, ls_game_server *server)
{
    cJSON *root = cJSON_ParseWithLength((const char *)json.data, json.size);
    const cJSON *whole = member(root, "result") ? member(root, "result") : root;
    const cJSON *status = member(whole, "status");
    const cJSON *labels = member(member(whole, "object_meta"), "labels");
    *server = (ls_game_server){
        .port = game_port(member(status, "ports")),
        .allocated = strcmp(text_of(status, "state"), "Allocated") == 0,
        .labelled_to_drain = strcmp(text_of(labels, "lockstep-drain"), "true") == 0,
    };
    bool valid = cJSON_IsObject(status);
    if (valid) {
        ls_text_copy(server->host, sizeof server->host, text_of(status, "address"));
        /* A number of 64 bits comes as a string. */
        const char *count = text_of(member(member(status, "counters"), "rooms"), "count");
        if (!ls_parse_integer(count, 0, INT64_MAX, &server->rooms))
            server->rooms = 0;
        const cJSON *match, *matches = member(member(member(status, "lists"), "matches"), "values");
        cJSON_ArrayForEach(match, matches)
        {
            if (cJSON_IsString(match))
                ls_words_add(&server->matches, ls_strdup(match->valuestring));
        }
    }
    cJSON_Delete(root);
    return valid;
}

void ls_game_server_free(ls_game_server *server)
{
    for (size_t i = 0; i < server->matches.count; i++)
        free((char *)server->matches.at[i]);
    ls_words_free(&server->matches);
}
