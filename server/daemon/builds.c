#include "daemon/builds.h"

#include <string.h>

#include "base/memory.h"

ls_builds ls_builds_retain(const ls_builds *builds)
{
    for (size_t i = 0; i < builds->count; i++)
        ls_content_retain(builds->at[i]);
    return *builds;
}

void ls_builds_release(ls_builds *builds)
{
    while (builds->count > 0)
        ls_content_release(builds->at[--builds->count]);
}

ls_content *ls_builds_find(const ls_builds *builds, uint32_t rules, ls_error *error)
{
    for (size_t i = 0; i < builds->count; i++)
        if (builds->at[i]->game->rules == rules)
            return builds->at[i];
    for (size_t i = 0; i < builds->count; i++)
        if (ls_game_plays_by(builds->at[i]->game, rules))
            return builds->at[i];

    ls_error_set(error, "no build of %s plays by rules version %u; the server has",
                 builds->at[0]->game->name, rules);
    for (size_t i = 0; i < builds->count; i++)
        ls_error_set(error, "%s%s %u", error->text, i > 0 ? "," : "", builds->at[i]->game->rules);
    return NULL;
}

ls_content *ls_builds_open_content(const ls_builds *builds, const ls_header *header, ls_bytes bytes,
                                   ls_error *error)
{
    const char *name = builds->at[0]->game->name;
    if (strcmp(header->game, name) != 0) {
        ls_error_set(error, "it is a match of %s, and --game is %s", header->game, name);
        return NULL;
    }
    ls_content *build = ls_builds_find(builds, header->rules, error);
    if (!build)
        return NULL;
    if (ls_digest_equal(&build->digest, &header->content))
        return ls_content_retain(build);
    ls_content *content = ls_content_open(build->game, bytes, error);
    if (content)
        content->code = ls_game_code_retain(build->code);
    return content;
}

ls_content *ls_content_cache_open(ls_content_cache *cache, const ls_builds *builds,
                                  const ls_opening *opening, ls_error *error)
{
    const ls_content *build = ls_builds_find(builds, opening->header.rules, error);
    for (size_t i = cache->count; i-- > 0;) {
        ls_content *cached = cache->at[i];
        if (build && cached->game == build->game &&
            ls_digest_equal(&cached->digest, &opening->header.content))
            return ls_content_retain(cached);
        if (cached->references == 1) {
            ls_content_release(cached);
            cache->at[i] = cache->at[--cache->count];
        }
    }
    ls_content *content = ls_builds_open_content(builds, &opening->header, opening->content, error);
    if (content && content != build) {
        cache->at = ls_grow(cache->at, &cache->capacity, cache->count + 1, sizeof(ls_content *));
        cache->at[cache->count++] = ls_content_retain(content);
    }
    return content;
}

void ls_content_cache_free(ls_content_cache *cache)
{
    while (cache->count > 0)
        ls_content_release(cache->at[--cache->count]);
    free(cache->at);
}
