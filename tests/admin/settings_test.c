#include <stdio.h>
#include <stdlib.h>

#include "settings/settings.h"
#include "support/test.h"

static ls_settings settings;

static void load(const char *file, const char *flags)
{
    static char path[400], words[400];
    char *argv[16] = {NULL};
    int argc = 0, status;
    snprintf(path, sizeof path, "%s/settings.json", ls_test_folder());
    FILE *stream = fopen(path, "w");
    fputs(file, stream);
    fclose(stream);
    setenv("LOCKSTEP_CONFIG", path, 1);
    snprintf(words, sizeof words, "lockstepd %s", flags);
    for (char *rest = words, *word; (word = strtok_r(rest, " ", &rest));)
        argv[argc++] = word;
    ls_settings_free(&settings);
    ck_assert(ls_settings_load(&settings, argc, argv, &status));
}

TEST(a_flag_beats_a_variable_which_beats_the_file)
{
    setenv("LOCKSTEP_MATCH_FRAMES", "20", 1);
    setenv("LOCKSTEP_MAX_PLAYERS", "30", 1);
    setenv("LOCKSTEP_ROOM_SIZE", "", 1);
    load("{\"room_size\": 1, \"match_frames\": 2, \"max_players\": 3}", "--max-players 300");
    ck_assert_uint_eq(settings.queue.room_size, 1);
    ck_assert_uint_eq(settings.room.match_frames, 20);
    ck_assert_uint_eq(settings.max_players, 300);
    ck_assert_uint_eq(settings.room.checksum_every, 15);
}

TEST(each_source_of_content_replaces_the_whole_list)
{
    load("{\"content\": [\"builtin\", \"mine\"]}", "");
    ck_assert(settings.content.count == 2 && strcmp(settings.content.at[1], "mine") == 0);
    setenv("LOCKSTEP_CONTENT", "a:b:c", 1);
    load("{\"content\": \"mine\"}", "");
    ck_assert(settings.content.count == 3 && strcmp(settings.content.at[2], "c") == 0);
    load("{}", "--content x --content y");
    ck_assert(settings.content.count == 2 && strcmp(settings.content.at[0], "x") == 0);
}

TEST(a_file_reads_as_people_write_it)
{
    load("\xef\xbb\xbf{\r\n\"room-size\": \"6\", \"guests\": false, \"http\": false, \"grace\": 90,"
         "\"world\": null}\r\n",
         "");
    ck_assert_uint_eq(settings.queue.room_size, 6);
    ck_assert(!ls_settings_admit_guests(&settings) && !settings.http.on);
    ck_assert_uint_eq(settings.room.grace_ms, 90000);
    ck_assert_str_eq(settings.world, "valley");
}

TEST(a_room_has_the_same_settings_by_default_here_as_anywhere)
{
    load("{}", "");
    ls_room_settings usual = ls_room_settings_default();
    ck_assert_mem_eq(&settings.room, &usual, sizeof usual);
}

TEST(by_default_nothing_is_open_beyond_loopback)
{
    load("{}", "");
    ck_assert(ls_address_is_loopback(settings.listen.address));
    ck_assert(ls_address_is_loopback(settings.http.address) && !settings.rcon.on);
    ck_assert(ls_settings_admit_guests(&settings));
    load("{}", "--listen 0.0.0.0:7777");
    ck_assert(!ls_settings_admit_guests(&settings));
    load("{}", "--websocket 127.0.0.1:7777");
    ck_assert(ls_settings_admit_guests(&settings));
    load("{}", "--websocket 0.0.0.0:7777");
    ck_assert(!ls_settings_admit_guests(&settings));
    load("{}", "--websocket 127.0.0.1:7777 --websocket-proxy on");
    ck_assert(!ls_settings_admit_guests(&settings));
    load("{}", "--listen 0.0.0.0:7777 --guests on");
    ck_assert(ls_settings_admit_guests(&settings));
}
