#include "worker/request.h"

const char *ls_hook_name(ls_hook hook)
{
    static const char *const names[] = {
#define X(id, name) name,
        LS_HOOKS(X)
#undef X
    };
    return names[hook];
}

void ls_command_use_write(ls_buffer *out, const ls_command_use *use)
{
    ls_write_varint(out, use->index);
    for (uint32_t i = 0; i < use->call.argc; i++)
        ls_write_terminated(out, use->call.argv[i]);
}

bool ls_command_output_read(ls_bytes data, ls_command_output *output)
{
    ls_reader in = ls_reader_of(data);
    ls_buffer *parts[] = {&output->text, &output->json, &output->event};
    for (size_t i = 0; i < 3; i++) {
        ls_bytes part = ls_read_blob(&in);
        ls_write(parts[i], part.data, part.size);
    }
    return ls_reader_done(&in);
}

ls_error ls_game_fault_text(const ls_game_fault *fault)
{
    ls_error text;
    ls_error_set(&text, "%s %s at frame %u",
                 fault->hook == LS_HOOK_NONE ? "the worker" : ls_hook_name(fault->hook),
                 fault->cause, fault->frame);
    return text;
}
