
#include "base/memory.h"
#include "base/text.h"
#include "builtin/content/compile.h"
#include "builtin/sim/builtin.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

enum { SEATS = 2 };

ls_bytes fuzz_piece(ls_reader *in)
{
    size_t size = ls_read_u8(in);
    return ls_read_bytes(in, LS_MIN(size, in->left));
}

void fuzz_edit(ls_bytes sound, ls_reader *in, ls_buffer *edited)
{
    ls_write(edited, sound.data, sound.size);
    while (in->left > 4 && edited->size > 0) {
        uint32_t edit = ls_read_u32(in), how = edit >> 24;
        size_t at = (edit & 0xffffff) % edited->size;
        ls_bytes added = ls_read_bytes(in, LS_MIN(how % 16, in->left));
        size_t removed = LS_MIN(how < 0x80 ? added.size : how / 16 % 8, edited->size - at);

        ls_buffer next = {0};
        ls_write(&next, edited->data, at);
        ls_write(&next, added.data, added.size);
        ls_write(&next, edited->data + at + removed, edited->size - at - removed);
        ls_buffer_free(edited);
        *edited = next;
    }
}

ls_content *fuzz_shipped(void)
{
    static ls_content *content;
    if (content)
        return content;
    ls_buffer pack = {0};
    ls_faults faults = {0};
    ls_error error;
    const char *folders[] = {LS_CONFIGS "/content", LS_CONFIGS "/rules2"};
    ck_assert(ls_content_compile(&(ls_words){folders, 2}, &pack, &faults));
    content = ls_content_open(ls_builtin_game(), ls_buffer_bytes(&pack), &error);
    ck_assert_msg(content, "%s", error.text);
    ls_faults_free(&faults);
    ls_buffer_free(&pack);
    return content;
}

ls_match *fuzz_match(ls_content *content, uint32_t world)
{
    static const char *const worlds[] = {"arena", "valley", "hollow", "valley"};
    ls_header header = ls_match_header_for(content, (ls_bytes){0});
    header.seats = SEATS;
    ls_text_copy(header.world, sizeof header.world, worlds[world % LS_COUNT(worlds)]);
    ls_error error;
    return ls_match_create(content, &header, (ls_bytes){0}, &error);
}

static void look(ls_match *match)
{
    const ls_game *game = ls_match_game(match);
    const void *state = ls_match_state(match);
    ls_buffer out = {0};
    ls_pose pose;
    ls_cue cue;
    game->map(state, ls_buffer_sink(&out));
    game->view(state, 0, ls_buffer_sink(&out));
    game->view(state, LS_NO_SEAT, ls_buffer_sink(&out));
    game->predict(state, 1, (uint32_t[]){LS_INPUT_WALK, LS_INPUT_JUMP, LS_INPUT_ATTACK}, 3, &pose);
    for (uint32_t i = 0; game->cue(state, i, &cue); i++)
        ls_print(&out, "%s%s%s", cue.kind, cue.value, cue.subject);
    ls_match_persist(match, &out);
    ls_buffer_clear(&out);
    ls_match_result(match, &out);
    ls_match_save(match, &out);
    ls_match_checksum(match);
    ls_buffer_free(&out);
}

void fuzz_play(ls_match *match, uint32_t frames)
{
    static const ls_event joins[SEATS] = {{LS_EVENT_JOIN, 0}, {LS_EVENT_JOIN, 1}};
    ls_bot_memory memories[SEATS] = {{1}, {2}};
    look(match);
    for (uint32_t i = 0; i < frames; i++) {
        uint32_t inputs[SEATS];
        for (uint32_t seat = 0; seat < SEATS; seat++)
            ls_match_bot_input(match, seat, &memories[seat], &inputs[seat]);
        ls_match_step(match, &(ls_frame){ls_match_frame(match) + 1, SEATS, inputs, (bool[SEATS]){0},
                                         joins, i == 0 ? SEATS : 0});
    }
    look(match);
}
