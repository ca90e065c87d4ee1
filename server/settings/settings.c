#include "settings/settings.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "document/values.h"
#include "wire/transport.h"

static const char summary[] =
    "Run rooms of a lockstep game, and referee them.\n"
    "--room-size is also \"room_size\" in the file and LOCKSTEP_ROOM_SIZE in the environment, and "
    "so\n"
    "on. A flag beats a variable, which beats the file. A TIME is 250ms, 1.5s, 10m or 2h.";

typedef struct spelling {
    char text[64];
} spelling;

static spelling key_of(const char *name)
{
    spelling key;
    ls_text_copy(key.text, sizeof key.text, name);
    for (char *dash = strchr(key.text, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    return key;
}

static spelling variable_of(const ls_option *option)
{
    spelling variable;
    snprintf(variable.text, sizeof variable.text, "LOCKSTEP_%.48s", key_of(option->name).text);
    for (char *letter = variable.text; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    return variable;
}

static ls_endpoint *endpoint_of(const ls_option *option, ls_settings *settings)
{
    void *value = (char *)settings + option->offset;
    bool is_endpoint = value == &settings->listen.text || value == &settings->http.text ||
                       value == &settings->rcon.text || value == &settings->websocket.text;
    return is_endpoint ? LS_OWNER(value, ls_endpoint, text) : NULL;
}

static bool check_host_and_port(const char *text, int64_t min_port, ls_error *error)
{
    const char *colon = strrchr(text, ':');
    int64_t port;
    bool bracketed = colon && text[0] == '[' && colon[-1] == ']';
    if (!bracketed && colon != strchr(text, ':'))
        return LS_FAIL(error, "'%s' is not HOST:PORT; put IPv6 in brackets, as in [::1]:7777",
                       text);
    if (!colon || colon == text || colon - text > 253 || strchr(text, ' ') ||
        !ls_text_is_plain(text) || !ls_parse_integer(colon + 1, min_port, UINT16_MAX, &port))
        return LS_FAIL(error, "'%s' is not an address and a port, such as 127.0.0.1:7777", text);
    return true;
}

static bool check_websocket_url(const char *text, ls_error *error)
{
    return ((strncmp(text, "ws://", 5) == 0 || strncmp(text, "wss://", 6) == 0) &&
            strlen(text) < sizeof((ls_place){0}).websocket && ls_text_is_plain(text)) ||
           LS_FAIL(error, "'%s' is not a URL of up to 261 bytes, such as wss://example.com/play",
                   text);
}

/* What the table cannot say about a value that it has taken. */
static bool check(const ls_option *option, ls_settings *settings, ls_error *error)
{
    if (option->type != LS_OPTION_TEXT)
        return true;
    const char **value = (void *)((char *)settings + option->offset);
    ls_endpoint *endpoint = endpoint_of(option, settings);
    if (!*value)
        return true;
    if (!**value)
        return LS_FAIL(error, "is empty; give a %s", option->argument);
    if (endpoint) {
        endpoint->on = endpoint == &settings->listen || strcmp(*value, "off") != 0;
        return !endpoint->on || (check_host_and_port(*value, 0, error) &&
                                 ls_address_resolve(*value, 0, &endpoint->address, error));
    }
    if (value == &settings->advertise)
        return check_host_and_port(*value, 1, error);
    if (value == &settings->websocket_url)
        return check_websocket_url(*value, error);
    if (value == &settings->world && strlen(*value) >= sizeof((ls_header){0}).world)
        return LS_FAIL(error, "is too long for a world's name");
    return true;
}

static bool set(const ls_option *option, const char *text, ls_settings *settings, ls_error *error)
{
    return ls_option_set(option, text, settings, error) && check(option, settings, error);
}

static const ls_option *option_of_key(const ls_node *node)
{
    ls_nearest nearest = {.wanted = node->key};
    for (const ls_option *option = ls_settings_table(); option->name; option++) {
        if (option->offset == offsetof(ls_settings, config))
            continue;
        if (strcmp(key_of(option->name).text, key_of(node->key).text) == 0)
            return option;
        ls_nearest_offer(&nearest, option->name);
    }
    if (nearest.best)
        ls_fault(node, "unknown setting '%s'; did you mean '%s'?", node->key,
                 key_of(nearest.best).text);
    else
        ls_fault(node, "unknown setting '%s'; lockstepd --help lists them", node->key);
    return NULL;
}

static void set_from_node(const ls_option *option, const ls_node *node, ls_settings *settings)
{
    ls_error error;
    const char *text = node->text;
    if (node->kind == LS_NODE_BOOL)
        text = strcmp(text, "true") == 0 ? "on" : "off";
    if (node->kind == LS_NODE_ARRAY || node->kind == LS_NODE_OBJECT || node->kind == LS_NODE_NULL)
        ls_fault(node, "%s: takes a single value, %s", node->key, option->argument);
    else if (!set(option, text, settings, &error))
        ls_fault(node, "%s: %s", node->key, error.text);
}

static ls_words *list_of(const ls_option *option, ls_settings *settings)
{
    return (ls_words *)(void *)((char *)settings + option->offset);
}

static void set_from_member(const ls_node *member, ls_settings *settings)
{
    if (strcmp(member->key, "note") == 0 || strcmp(member->key, "$schema") == 0)
        return;
    const ls_option *option = option_of_key(member);
    if (!option || member->kind == LS_NODE_NULL)
        return;
    if (option->type == LS_OPTION_LIST)
        ls_words_free(list_of(option, settings));
    if (option->type == LS_OPTION_LIST && member->kind == LS_NODE_ARRAY)
        for (uint32_t i = 0; i < member->count; i++)
            set_from_node(option, &member->items[i], settings);
    else
        set_from_node(option, member, settings);
}

static bool read_file(const char *path, ls_settings *settings)
{
    ls_faults faults = {0};
    settings->file = ls_document_read(path, &faults);
    const ls_node *root = settings->file ? &settings->file->root : NULL;
    if (root && root->kind != LS_NODE_OBJECT)
        ls_fault(root, "the settings must be one JSON object, such as {\"room_size\": 4}");
    else if (root)
        for (uint32_t i = 0; i < root->count; i++)
            set_from_member(&root->items[i], settings);
    bool valid = faults.errors == 0;
    ls_faults_complain(&faults);
    ls_faults_free(&faults);
    return valid;
}

static void set_list_from_variable(ls_words *list, const char *text, ls_settings *settings)
{
    char *copy = ls_strdup(text), *rest = NULL;
    ls_words_add(&settings->variables, copy);
    ls_words_free(list);
    for (char *path = strtok_r(copy, ":", &rest); path; path = strtok_r(NULL, ":", &rest))
        ls_words_add(list, path);
}

/* Other LOCKSTEP_ variables are let be: Kubernetes, for one, makes some of its own. */
static bool read_environment(ls_settings *settings)
{
    bool valid = true;
    for (const ls_option *option = ls_settings_table(); option->name; option++) {
        const char *text = getenv(variable_of(option).text);
        ls_error error;
        if (!text || !text[0])
            continue;
        if (option->type == LS_OPTION_LIST) {
            set_list_from_variable(list_of(option, settings), text, settings);
        } else if (!set(option, text, settings, &error)) {
            ls_complain("%s: %s", variable_of(option).text, error.text);
            valid = false;
        }
    }
    return valid;
}

/* The other sources were checked as they were read, so a fault here is a flag's. */
static bool check_flags(ls_settings *settings)
{
    bool valid = true;
    for (const ls_option *option = ls_settings_table(); option->name; option++) {
        ls_error error;
        if (!check(option, settings, &error)) {
            ls_complain("--%s: %s", option->name, error.text);
            valid = false;
        }
    }
    if (!settings->websocket_cert != !settings->websocket_key) {
        ls_complain("--websocket-cert and --websocket-key go together; give both, or neither");
        valid = false;
    }
    if (!settings->http_cert != !settings->http_key) {
        ls_complain("--http-cert and --http-key go together; give both, or neither");
        valid = false;
    }
    return valid;
}

bool ls_settings_load(ls_settings *settings, int argc, char **argv, int *status)
{
    const ls_usage usage = {"lockstepd [OPTION]...", summary, ls_settings_table()};

    /* The flags are read twice: first for the file's name, and last to have the last word. */
    *settings = (ls_settings){0};
    if (!ls_options_override(&usage, argc, argv, settings, NULL, status))
        return false;
    const char *path = settings->config ? settings->config : getenv("LOCKSTEP_CONFIG");
    ls_settings_free(settings);

    ls_options_default(usage.options, settings);
    *status = LS_EXIT_FAILED;
    if ((path && path[0] && !read_file(path, settings)) || !read_environment(settings) ||
        !ls_options_override(&usage, argc, argv, settings, NULL, status))
        return false;
    *status = LS_EXIT_USAGE;
    return check_flags(settings);
}

void ls_settings_free(ls_settings *settings)
{
    ls_options_free(ls_settings_table(), settings);
    ls_document_free(settings->file);
    ls_words_free_copies(&settings->variables);
    *settings = (ls_settings){0};
}

bool ls_settings_admit_guests(const ls_settings *settings)
{
    if (settings->guests == LS_GUESTS_AUTO)
        return ls_address_is_loopback(settings->listen.address) &&
               (!settings->websocket.on ||
                (ls_address_is_loopback(settings->websocket.address) &&
                 !settings->websocket_proxy && !settings->websocket_url));
    return settings->guests == LS_GUESTS_ON;
}
