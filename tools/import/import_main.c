/* `lockstep import`: a lone daemon's data folder joins a fleet. */
#include <stdio.h>
#include <unistd.h>

#include "base/options.h"
#include "base/text.h"
#include "fleet/import.h"
#include "store/membership.h"
#include "store/wal.h"
#include "subcommand.h"

typedef struct options {
    const char *data;
} options;

static const ls_option table[] = {
    {"data", "DIR", LS_OPTION_TEXT, offsetof(options, data), NULL,
     "The data folder (default $XDG_STATE_HOME/lockstep)"},
    {0},
};

static void count_file(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

static void summarise(const ls_folder *folder, const ls_imported *imported)
{
    printf("saves              %zu\nresults            %zu\nidempotent orders  %zu\n"
           "replays            %zu\ndesync reports     %zu\nrunning matches    %zu\n",
           imported->saves, imported->results, imported->answers, imported->replays,
           imported->reports, imported->matches);
    if (imported->has_other_keys)
        ls_complain("lockstep import: the fleet keeps the keys that it had. These results verify "
                    "only with the folder's public key, and its players need new tickets");
    size_t set_aside = 0;
    ls_folder_each_file(folder, "set-aside", count_file, &set_aside);
    if (set_aside > 0)
        ls_complain(
            "lockstep import: no server reads the %zu files in set-aside/, so they stay there",
            set_aside);
}

static bool import(const char *path, ls_error *error)
{
    ls_buffer database = {0};
    ls_print(&database, "%s/lockstep.db", path);
    bool exists = access(ls_buffer_text(&database), F_OK) == 0;
    ls_buffer_free(&database);
    if (!exists)
        return LS_FAIL(error, "%s has no lockstep.db; give --data a lone daemon's folder", path);
    if (!ls_database_url())
        return LS_FAIL(error, "set " LS_DATABASE_URL_VARIABLE " to the fleet's database");

    ls_folder folder = {.lock = -1};
    ls_imported imported;
    bool opened = ls_folder_open(&folder, path, error) && ls_wal_recover(&folder, error);
    ls_sql *fleet = opened ? ls_fleet_connect(error) : NULL;
    bool done = fleet && (ls_import(&folder, fleet, &imported, error) ||
                          LS_FAIL(error, "nothing was imported: %s", error->text));
    if (done)
        summarise(&folder, &imported);
    ls_sql_close(fleet);
    ls_folder_close(&folder);
    return done;
}

int ls_import_main(int argc, char **argv)
{
    static const ls_usage usage = {
        "lockstep import [--data DIR]",
        "Copies a stopped daemon's keys, saves, results, replays and running matches into the\n"
        "database at " LS_DATABASE_URL_VARIABLE ". It copies all or nothing, and may be repeated.",
        table,
    };
    options given = {0};
    ls_error error;
    int status;
    if (ls_options_parse(&usage, argc, argv, &given, NULL, &status)) {
        status = import(given.data ? given.data : ls_folder_default().text, &error)
                     ? LS_EXIT_OK
                     : LS_EXIT_FAILED;
        if (status != LS_EXIT_OK)
            ls_complain("lockstep import: %s", error.text);
    }
    ls_options_free(table, &given);
    return status;
}
