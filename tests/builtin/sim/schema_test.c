/* Replays and desync reports carry the names of the state's tables and fields, and outside programs
 * read them. schema.txt has a line for each table. It may grow, but nothing in it may change. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "builtin/sim/builtin.h"
#include "support/test.h"

TEST(the_schema_keeps_its_released_names)
{
    const ls_game *game = ls_builtin_game();
    ls_buffer names = {0}, released = {0};
    for (const ls_table *table = game->tables; table < game->tables + game->table_count; table++) {
        ls_print(&names, "%s:", table->name);
        for (uint32_t i = 0; i < table->field_count; i++)
            ls_print(&names, " %s", table->fields[i].name);
        ls_print(&names, "\n");
    }
    ls_error error;
    const char *source = getenv("LOCKSTEP_SOURCE");
    ck_assert(source && chdir(source) == 0);
    ck_assert(ls_file_read("tests/builtin/sim/schema.txt", SIZE_MAX, &released, &error));
    ck_assert_str_eq(ls_buffer_text(&names), ls_buffer_text(&released));
    ls_buffer_free(&names);
    ls_buffer_free(&released);
}
