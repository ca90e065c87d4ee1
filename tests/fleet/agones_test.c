#include "fleet/agones.h"

#include <stdio.h>

#include "base/file.h"
#include "base/random.h"
#include "document/lenient.h"
#include "fleet/game_server.h"
#include "fleet/sidecar.h"

static const char count_path[] = "status/counters/rooms/count";

static ls_agones *agones;
static bool ticking = true, in_fleet;
static bool playing[100]; /* matches are named by number */
static char location[300];
static uint32_t drains, beats;

static bool is_healthy(void *context)
{
    (void)context;
    beats++;
    return ticking;
}

static bool is_playing(void *context, const char *match)
{
    (void)context;
    return playing[strtol(match, NULL, 10)];
}

static void on_located(void *context, const char *host, uint16_t port)
{
    (void)context;
    snprintf(location, sizeof location, "%s:%u", host, port);
}

static void on_drain(void *context)
{
    (void)context;
    drains++;
    ls_agones_stop_accepting(agones);
}

static void each_moved_room(void *context, void (*visit)(void *visitor, const char *room),
                            void *visitor)
{
    static const char *const moved[] = {"97", "98", "99"};
    for (size_t i = 0; i < 3; i++)
        if (is_playing(context, moved[i]))
            visit(visitor, moved[i]);
}

static void start(uint16_t port, uint32_t beat_ms)
{
    ls_agones_config config = {port, "KEY", beat_ms, is_healthy, is_playing, on_located, on_drain};
    config.each_moved_room = in_fleet ? each_moved_room : NULL;
    ls_error error;
    agones = ls_agones_start(test_loop(), &config, &error);
    ck_assert_msg(agones, "%s", error.text);
}

static void stop(void)
{
    ls_agones_close(agones);
    finish_loop();
}

static const char *sdk_value(const char *where, const char *key)
{
    return ls_get_string(ls_get_item(sidecar_at("object_meta"), where), key);
}

static int listed(void)
{
    return cJSON_GetArraySize(sidecar_at("status/lists/matches/values"));
}

static void run_looks(uint32_t count)
{
    uint32_t until = sidecar.looks + count;
    RUN_UNTIL(sidecar.looks >= until);
}

static void start_ready(uint32_t beat_ms)
{
    start(sidecar_start(0, NULL), beat_ms);
    RUN_UNTIL(sidecar_says("status/state", "Ready"));
}

static cJSON *read_recording(void)
{
    const char *path = ls_test_data("agones/exchanges.json");
    ls_buffer text = {0};
    ls_error error;
    ck_assert(ls_file_read(path, 1 << 20, &text, &error));
    cJSON *recording = cJSON_Parse(ls_buffer_text(&text));
    ls_buffer_free(&text);
    return recording;
}

TEST(the_stand_in_answers_as_the_real_sidecar_was_recorded_to)
{
    cJSON *recording = read_recording(), *item;
    cJSON *exchanges = cJSON_GetObjectItem(recording, "exchanges");
    uint16_t port = sidecar_start(0, ls_get_string(exchanges->child, "response"));
    ck_assert_int_eq(cJSON_GetArraySize(exchanges), 40);
    cJSON_ArrayForEach(item, exchanges)
    {
        ls_buffer request = {0};
        ls_print(&request, "%s %s HTTP/1.1\r\nContent-Length: %zu\r\n\r\n%s",
                 ls_get_string(item, "method"), ls_get_string(item, "path"),
                 strlen(ls_get_string(item, "body")), ls_get_string(item, "body"));
        wire client = dial(port);
        say(&client, ls_buffer_bytes(&request));
        const char *answer = hear_out(&client);
        int status = cJSON_GetObjectItem(item, "status")->valueint;
        ck_assert_msg(strtol(answer + 9, NULL, 10) == status, "%s gave %s",
                      ls_buffer_text(&request), answer);
        cJSON *got = cJSON_Parse(strstr(answer, "\r\n\r\n")),
              *wanted = cJSON_Parse(ls_get_string(item, "response"));
        if (status == 200)
            ck_assert_msg(cJSON_Compare(got, wanted, true), "%s gave %s", ls_buffer_text(&request),
                          answer);
        else
            ck_assert_contains(ls_get_string(wanted, "message"), ls_get_string(got, "message"));
        cJSON_Delete(got);
        cJSON_Delete(wanted);
        ls_buffer_free(&request);
        hang_up(&client);
    }
    cJSON_Delete(recording);
    finish_loop();
}

TEST(the_recorded_watch_is_understood)
{
    cJSON *recording = read_recording();
    const char *raw = ls_get_string(recording, "watch_raw"), *last = strstr(raw, "2d8\r\n") + 5;
    ls_game_server server;
    ck_assert(ls_game_server_read((ls_bytes){(const uint8_t *)last, strcspn(last, "\n")}, &server));
    ck_assert_int_eq(server.rooms, 1);
    ck_assert_str_eq(server.matches.at[0], "match-1");
    ls_game_server_free(&server);

    start_ready(1000000);
    RUN_UNTIL(sidecar_say(""));
    sidecar_say(strstr(raw, "\r\n\r\n") + 4);
    RUN_UNTIL(strcmp(location, "127.0.0.1:7777") == 0);
    cJSON_Delete(recording);
    stop();
}

TEST(it_waits_for_the_sidecar_and_is_ready_only_with_its_key_and_address_and_frames)
{
    uint16_t port = sidecar_start(0, NULL);
    sidecar_stop();
    ticking = false;
    start(port, 2);
    RUN_UNTIL(beats > 5);
    sidecar_start(port, NULL);
    run_looks(10);
    ck_assert_uint_eq(sidecar.health_reports + sidecar.readies, 0);
    ticking = true;
    RUN_UNTIL(sidecar_says("status/state", "Ready"));
    ck_assert_str_eq(location, "203.0.113.9:7002");
    ck_assert_str_eq(sdk_value("annotations", "agones.dev/sdk-public-key"), "KEY");
    ck_assert_str_eq(sdk_value("labels", "agones.dev/sdk-accepting"), "true");
    RUN_UNTIL(sidecar.health_reports > 5);
    ck_assert_uint_eq(sidecar.readies, 1);

    sidecar_stop();
    sidecar_start(port, NULL);
    RUN_UNTIL(sidecar_say(""));
    stop();
}

TEST(a_match_is_taken_off_when_it_ends_or_never_comes)
{
    start_ready(2);
    playing[1] = playing[2] = true;
    sidecar_allocate("1");
    sidecar_allocate("2");
    sidecar_allocate("3");
    uint32_t allocated_at = beats;
    RUN_UNTIL(listed() == 2 && sidecar_says(count_path, "2"));
    ck_assert_uint_ge(beats - allocated_at, 3);
    playing[1] = false;
    RUN_UNTIL(listed() == 1 && sidecar_says(count_path, "1"));
    run_looks(50);
    ck_assert_str_eq(sidecar_at("status/lists/matches/values")->child->valuestring, "2");
    ck_assert_uint_eq(sidecar.refusals + drains, 0);
    stop();
}

TEST_EACH(with_queued_writes_the_counter_never_falls_below_the_matches_and_ends_at_zero, 4)
{
    ls_random random = ls_random_seeded(_i);
    start_ready(3);
    sidecar.queues_writes = true;
    int live = 0, made = 0;
    for (int round = 0; made < 30 || live > 0; round++) {
        uint32_t chosen = ls_random_below(&random, 30);
        if (made < 30 && chosen % 2) {
            char name[16];
            snprintf(name, sizeof name, "%d", made);
            playing[made++] = true;
            live++;
            sidecar_allocate(name);
        } else if (playing[chosen]) {
            playing[chosen] = false;
            live--;
        }
        /* Each write waits for a look or two, and far less than the client waits for it. */
        run_looks(1);
        if (round % 2 == 0)
            sidecar_apply_writes();
        ck_assert_int_ge(strtol(sidecar_text(count_path), NULL, 10), listed());
        ck_assert_int_ge(listed(), live);
    }
    RUN_UNTIL((sidecar_apply_writes(), listed() == 0 && sidecar_says(count_path, "0")));
    stop();
}

TEST(a_restart_mends_the_counter_and_leaves_an_allocated_server_allocated)
{
    uint16_t port = sidecar_start(0, NULL);
    playing[1] = true;
    sidecar_allocate("1");
    cJSON_SetValuestring(sidecar_at(count_path), "3");
    start(port, 2);
    RUN_UNTIL(sidecar_says(count_path, "1"));
    run_looks(5);
    ck_assert_uint_eq(sidecar.readies, 0);
    stop();
}

TEST_EACH(a_label_or_long_emptiness_drains_it_and_then_it_shuts_down, 2)
{
    start_ready(1);
    if (_i)
        sidecar_label("lockstep-drain", "true");
    else
        sidecar_allocate("1");
    RUN_UNTIL(strcmp(sdk_value("labels", "agones.dev/sdk-accepting"), "false") == 0);
    run_looks(5);
    ck_assert_uint_eq(drains, 1);
    ls_agones_shut_down(agones);
    RUN_UNTIL(sidecar_says("status/state", "Shutdown"));
    finish_loop();
}

TEST(shutting_down_does_not_wait_for_ever_for_a_dead_sidecar)
{
    start_ready(2);
    sidecar_stop();
    ls_agones_shut_down(agones);
    finish_loop();
}

static const char *const not_servers[] = {"", "{", "[]", "{\"error\":{\"code\":14}}",
                                          "{\"status\":3}"};

TEST_EACH(what_is_not_a_game_server_is_refused, LS_COUNT(not_servers))
{
    ls_game_server server;
    ck_assert(!ls_game_server_read(ls_bytes_of_text(not_servers[_i]), &server));
}

TEST_EACH(a_room_that_moves_here_is_counted_here_and_makes_the_server_allocated, 2)
{
    in_fleet = true;
    start_ready(5);
    sidecar.queues_writes = _i;
    playing[97] = playing[98] = playing[99] = true;
    RUN_UNTIL(sidecar_says("status/state", "Allocated"));
    run_looks(3);
    sidecar_allocate("1");
    playing[1] = true;
    for (int round = 0; round < 3; round++) {
        sidecar_apply_writes();
        run_looks(3);
    }
    ck_assert_int_eq(listed(), 4);
    ck_assert_str_eq(sidecar_text(count_path), "4");

    playing[98] = false;
    while (!sidecar_says(count_path, "3")) {
        sidecar_apply_writes();
        run_looks(1);
    }
    ck_assert_int_eq(listed(), 3);
    ck_assert_uint_eq(sidecar.refusals, 0);
    stop();
}
