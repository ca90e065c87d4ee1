#include "fleet/sidecar.h"

#include <stdio.h>

sidecar_state sidecar;

static stub_call *watcher;

static cJSON *at(cJSON *item, const char *path)
{
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    while (rest)
        item = cJSON_GetObjectItemCaseSensitive(item, strsep(&rest, "/"));
    return item;
}

cJSON *sidecar_at(const char *path)
{
    return at(sidecar.server, path);
}

const char *sidecar_text(const char *path)
{
    return cJSON_IsString(sidecar_at(path)) ? sidecar_at(path)->valuestring : "";
}

bool sidecar_says(const char *path, const char *text)
{
    return strcmp(sidecar_text(path), text) == 0;
}

static void set_text(cJSON *object, const char *key, const char *text)
{
    cJSON_DeleteItemFromObject(object, key);
    cJSON_AddStringToObject(object, key, text);
}

static long number_at(cJSON *object, const char *key, long otherwise)
{
    cJSON *item = at(object, key);
    return !item                  ? otherwise
           : cJSON_IsString(item) ? strtol(item->valuestring, NULL, 10)
                                  : item->valueint;
}

static void set_number(cJSON *object, const char *key, long number)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", number);
    set_text(object, key, text);
}

bool sidecar_say(const char *raw)
{
    if (watcher)
        say(&watcher->wire, ls_bytes_of_text(raw));
    return watcher;
}

static void announce(void)
{
    char *json = cJSON_PrintUnformatted(sidecar.server);
    ls_buffer chunk = {0};
    ls_print(&chunk, "%zx\r\n{\"result\":%s}\n\r\n", strlen(json) + 12, json);
    sidecar_say(ls_buffer_text(&chunk));
    ls_buffer_free(&chunk);
    free(json);
}

static void reply_with(stub_call *call, const cJSON *item, const char *name)
{
    cJSON *copy = cJSON_Duplicate(item, true);
    if (name)
        set_text(copy, "name", name);
    char *json = cJSON_PrintUnformatted(copy);
    stub_reply(call, 200, json);
    free(json);
    cJSON_Delete(copy);
}

static void refuse(stub_call *call, int status, const char *why)
{
    ls_buffer json = {0};
    ls_print(&json, "{\"code\":2, \"message\":\"%s\", \"details\":[]}", why);
    sidecar.refusals++;
    stub_reply(call, status, ls_buffer_text(&json));
    ls_buffer_free(&json);
}

static cJSON *status_to_write(void)
{
    if (sidecar.queues_writes && !sidecar.queued)
        sidecar.queued = cJSON_Duplicate(sidecar.server, true);
    return at(sidecar.queued ? sidecar.queued : sidecar.server, "status");
}

static void serve_counter(stub_call *call, cJSON *body)
{
    cJSON *counter = at(status_to_write(), "counters/rooms");
    long difference = number_at(body, "countDiff", 0);
    long count = number_at(body, "count", number_at(counter, "count", 0)) + difference;
    long capacity = number_at(counter, "capacity", 0);
    if (difference != 0 ? count < 0 || count > capacity : sidecar.queues_writes) {
        refuse(call, 500, "out of range");
        return;
    }
    sidecar.subtractions += difference < 0;
    set_number(counter, "count", count);
    set_number(counter, "capacity", number_at(body, "capacity", capacity));
    reply_with(call, counter, "rooms");
}

static void serve_list(stub_call *call, const char *verb, const char *value)
{
    cJSON *list = at(status_to_write(), "lists/matches"), *values = at(list, "values");
    int size = cJSON_GetArraySize(values), index = 0;
    while (value && index < size &&
           strcmp(cJSON_GetArrayItem(values, index)->valuestring, value) != 0)
        index++;
    bool add = strcmp(verb, ":addValue") == 0, remove = strcmp(verb, ":removeValue") == 0;
    const char *fault = strcmp(call->method, "PATCH") == 0              ? "no players for list"
                        : add && size >= number_at(list, "capacity", 0) ? "out of range"
                        : add && index < size                           ? "already exists"
                        : remove && index == size                       ? "not found"
                                                                        : NULL;
    if (fault) {
        refuse(call, 500, fault);
        return;
    }
    if (add)
        cJSON_AddItemToArray(values, cJSON_CreateString(value));
    if (remove)
        cJSON_DeleteItemFromArray(values, index);
    reply_with(call, list, "matches");
}

static bool serve_state(stub_call *call)
{
    static const char *const states[][2] = {{"/ready", "Ready"},
                                            {"/reserve", "Reserved"},
                                            {"/allocate", "Allocated"},
                                            {"/shutdown", "Shutdown"}};
    for (size_t i = 0; i < LS_COUNT(states); i++) {
        if (strcmp(call->path, states[i][0]) != 0 || strcmp(call->method, "POST") != 0)
            continue;
        sidecar.readies += i == 0;
        set_text(sidecar_at("status"), "state", states[i][1]);
        stub_reply(call, 200, "{}");
        announce();
        return true;
    }
    return false;
}

static void serve_metadata(stub_call *call, cJSON *body)
{
    char path[160], key[128];
    snprintf(path, sizeof path, "object_meta/%ss", call->path + strlen("/metadata/"));
    snprintf(key, sizeof key, "agones.dev/sdk-%s", cJSON_GetStringValue(at(body, "key")));
    set_text(sidecar_at(path), key, cJSON_GetStringValue(at(body, "value")));
    stub_reply(call, 200, "{}");
    announce();
}

static void serve(stub_call *call)
{
    static const char list[] = "/v1beta1/lists/matches";
    cJSON *body = cJSON_Parse(call->body);
    const char *path = call->path;
    if (call->body[0] && !body) {
        refuse(call, 400, "unexpected EOF");
    } else if (strcmp(path, "/health") == 0) {
        sidecar.health_reports += body != NULL;
        stub_reply(call, body ? 200 : 400, body ? "{}" : "");
    } else if (strcmp(path, "/gameserver") == 0) {
        sidecar.looks++;
        reply_with(call, sidecar.server, NULL);
    } else if (strcmp(path, "/watch/gameserver") == 0) {
        watcher = call;
        sidecar_say("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
        announce();
    } else if (strncmp(path, "/metadata/", 10) == 0 && strcmp(call->method, "PUT") == 0) {
        serve_metadata(call, body);
    } else if (strcmp(path, "/v1beta1/counters/rooms") == 0) {
        serve_counter(call, body);
    } else if (strncmp(path, list, strlen(list)) == 0) {
        serve_list(call, path + strlen(list), cJSON_GetStringValue(at(body, "value")));
    } else if (!serve_state(call)) {
        refuse(call, 500, "not found");
    }
    cJSON_Delete(body);
}

static void allocate_in(cJSON *server, const char *match)
{
    cJSON *counter = at(server, "status/counters/rooms");
    set_text(at(server, "status"), "state", "Allocated");
    set_number(counter, "count", number_at(counter, "count", 0) + 1);
    cJSON_AddItemToArray(at(server, "status/lists/matches/values"), cJSON_CreateString(match));
}

void sidecar_allocate(const char *match)
{
    allocate_in(sidecar.server, match);
    if (sidecar.queued)
        allocate_in(sidecar.queued, match);
    announce();
}

void sidecar_label(const char *key, const char *value)
{
    set_text(sidecar_at("object_meta/labels"), key, value);
    announce();
}

void sidecar_apply_writes(void)
{
    if (!sidecar.queued)
        return;
    cJSON_ReplaceItemInObject(sidecar.server, "status",
                              cJSON_DetachItemFromObject(sidecar.queued, "status"));
    cJSON_Delete(sidecar.queued);
    sidecar.queued = NULL;
    announce();
}

uint16_t sidecar_start(uint16_t port, const char *json)
{
    static const char usual[] =
        "{\"object_meta\":{\"labels\":{},\"annotations\":{}},"
        "\"status\":{\"state\":\"Scheduled\",\"address\":\"203.0.113.9\","
        "\"ports\":[{\"name\":\"api\",\"port\":7001},{\"name\":\"game\",\"port\":7002}],"
        "\"counters\":{\"rooms\":{\"count\":\"0\",\"capacity\":\"100\"}},"
        "\"lists\":{\"matches\":{\"capacity\":\"100\",\"values\":[]}}}}";
    if (!sidecar.server)
        sidecar.server = cJSON_Parse(json ? json : usual);
    return stub_start(port, serve);
}

void sidecar_stop(void)
{
    watcher = NULL;
    stub_stop();
}
