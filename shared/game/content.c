#include "game/content.h"

#include <string.h>

#include "base/memory.h"
#include "game/header.h"

static ls_content *prepare(ls_content parts, ls_error *error)
{
    const ls_game *game = parts.game;
    ls_content *content = ls_alloc(1, sizeof *content);
    *content = parts;
    content->references = 1;
    content->rules = game->rules;
    if (!game->open_content)
        return content;

    content->opened = game->open_content(content->bytes, ls_error_sink(error));
    if (content->opened)
        return content;
    if (!error->text[0])
        ls_error_set(error, "game '%s' refused its content", game->name);
    ls_content_release(content);
    return NULL;
}

ls_content *ls_content_open(const ls_game *game, ls_bytes bytes, ls_error *error)
{
    if (bytes.size > LS_MAX_CONTENT_BYTES) {
        ls_error_set(error, "the content is beyond the limit of %d MiB",
                     LS_MAX_CONTENT_BYTES >> 20);
        return NULL;
    }
    /* An allocation of its own, so that a game may read it as any type. */
    uint8_t *copy = ls_alloc(bytes.size, 1);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return prepare((ls_content){game, {copy, bytes.size}, ls_digest_of(bytes)}, error);
}

ls_content *ls_content_borrow(const ls_game *game, ls_bytes bytes, const ls_digest *digest,
                              ls_error *error)
{
    return prepare((ls_content){game, bytes, *digest, .borrowed = true}, error);
}

ls_content *ls_content_retain(ls_content *content)
{
    content->references++;
    return content;
}

void ls_content_release(ls_content *content)
{
    if (!content || --content->references > 0)
        return;
    if (content->opened && content->game->close_content)
        content->game->close_content(content->opened);
    if (!content->borrowed)
        free((void *)content->bytes.data);
    ls_game_code_release(content->code);
    free(content);
}

ls_game_code *ls_game_code_retain(ls_game_code *code)
{
    if (code)
        code->references++;
    return code;
}

void ls_game_code_release(ls_game_code *code)
{
    if (code && --code->references == 0)
        code->unload(code);
}
