/* The entries of a save, for the code that writes and restores them. save.h has the layout. */
#pragma once

#include "builtin/sim/state/state.h"

#define LS_SAVE_MAGIC "LSSV"
/* Among a gadget's variables: the drops that it has paid, and that a rollback has made due again.
 */
#define LS_PREPAID_NAME "#prepaid"
/* And where it has been pushed to. */
#define LS_X_NAME "#x"
#define LS_Y_NAME "#y"

typedef enum ls_entry_kind {
    LS_SAVED_ENTITY = 1,
    LS_SAVED_GROUP,
    LS_SAVED_PLAYER,
    LS_SAVED_MESSAGE,
    /* Since version 2. */
    LS_SAVED_ENVIRONMENT,
    LS_SAVED_CAREER,
    LS_SAVED_PLACE,
    LS_SAVED_REGROWTH,
    LS_SAVED_CREDIT,
} ls_entry_kind;

/* Each kind uses some of the fields. An entry of an unknown kind has only `whole`. */
typedef struct ls_entry {
    uint32_t kind;
    int32_t guid;
    ls_bytes world,
        name;        /* a group's, a player's, an entity's state, a message's event or a weather */
    ls_bytes player; /* whose it is, in the kinds of version 2 */
    ls_bytes action;
    bool gone, active, finished, had_way_back;
    int32_t returns_in, wounds, level, value;
    int32_t minute, frames, experience, account, id;
    ls_vec at;
    ls_angle facing;
    ls_bytes memory, variables;
    ls_bytes bag, quests, used;
    ls_bytes whole;
} ls_entry;

/* Checks a whole save. No bytes are a save with no entries. */
bool ls_entries_check(ls_bytes save, ls_error *error);
/* The entries of one that has been checked. */
ls_reader ls_entries_of(ls_bytes save);
/* False at the end, or at damage, which fails `in`. */
bool ls_entry_read(ls_reader *in, ls_entry *entry);

bool ls_find_player(ls_bytes save, ls_bytes name, ls_entry *entry);
bool ls_entry_is_of_this_world(const ls_sim *sim, const ls_entry *entry);
/* The group of this world that an entry is about, or 0. */
int32_t ls_saved_group(const ls_sim *sim, const ls_entry *entry);

void ls_entries_begin(ls_buffer *save, uint32_t version);
void ls_entry_write(ls_buffer *save, const ls_entry *entry);
void ls_entries_end(ls_buffer *save);

void ls_named_value_write(ls_buffer *list, const char *name, int32_t value);
int32_t ls_named_value(ls_bytes list, const char *name, int32_t otherwise);

/* The next of a list of numbers; 0 at its end, as in a list that is damaged. */
static inline int32_t ls_next_number(ls_reader *list)
{
    return (int32_t)ls_read_upto(list, INT32_MAX);
}

static inline bool ls_bytes_spell(ls_bytes bytes, const char *text)
{
    return ls_bytes_equal(bytes, ls_bytes_of_text(text));
}
