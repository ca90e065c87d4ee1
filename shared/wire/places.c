#include "wire/places.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "wire/members.h"

static void write_place(ls_buffer *out, const ls_place *place)
{
    ls_write_string(out, place->address);
    ls_write_string(out, place->websocket);
}

static void read_place(ls_reader *in, ls_place *place)
{
    ls_read_string(in, place->address, sizeof place->address);
    ls_read_string(in, place->websocket, sizeof place->websocket);
    if (!ls_text_is_plain(place->address) || !ls_text_is_plain(place->websocket))
        ls_reader_fail(in);
}

void ls_others_write(ls_buffer *out, const ls_places *others)
{
    uint32_t count = 0;
    for (size_t size = 2; count < others->count; count++) {
        size += 4 + strlen(others->at[count].address) + strlen(others->at[count].websocket);
        if (size > LS_MAX_MESSAGE)
            break;
    }
    ls_write_u8(out, LS_MESSAGE_OTHERS);
    ls_write_varint(out, count);
    for (uint32_t i = 0; i < count; i++)
        write_place(out, &others->at[i]);
}

bool ls_others_read(ls_reader *in, ls_places *others)
{
    uint32_t count = ls_read_upto(in, LS_MAX_MESSAGE);
    others->count = LS_MIN(count, (uint32_t)LS_COUNT(others->at));
    for (uint32_t i = 0; i < count; i++)
        read_place(in, i < others->count ? &others->at[i] : &(ls_place){0});
    return ls_members_skip(in);
}

void ls_redirect_write(ls_buffer *out, const ls_place *place)
{
    ls_write_u8(out, LS_MESSAGE_REDIRECT);
    write_place(out, place);
}

bool ls_redirect_read(ls_reader *in, ls_place *place)
{
    read_place(in, place);
    return ls_members_skip(in);
}
