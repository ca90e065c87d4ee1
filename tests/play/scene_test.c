#include "play/scene.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "support/test.h"

/* The player, 1, and someone else, 2, both at `x`. */
static void add_view(ls_scene *scene, uint32_t frame, double x, double facing, const char *cues)
{
    ls_buffer json = {0};
    ls_print(&json,
             "{\"entities\":[{\"guid\":2,\"name\":\"Wen\",\"x\":%f,\"facing\":%f},"
             "{\"guid\":1,\"x\":%f}],\"you\":{\"guid\":1,\"cues\":[%s]}}",
             x, facing, x, cues);
    ls_scene_add_view(scene, frame, ls_buffer_bytes(&json), false);
    ls_buffer_free(&json);
}

static const int picture_rates[] = {50, 60, 75, 144};

/* Frames are run only when a picture is drawn, so at most rates they come unevenly. */
TEST_EACH(others_move_evenly_and_close_behind_at_any_picture_rate, LS_COUNT(picture_rates))
{
    const double speed = 6, elapsed_s = 1.0 / picture_rates[_i];
    ls_scene scene = {0};
    double before = 0;
    for (int screen = 0; screen < 5 * picture_rates[_i]; screen++) {
        double now_s = screen * elapsed_s;
        uint32_t frame = (uint32_t)(now_s * 30 + 0.01) + 1;
        if (frame != scene.frames[0])
            add_view(&scene, frame, frame * speed / 30, 0, "");
        ls_scene_advance(&scene, elapsed_s, 30, NULL);
        double x = ls_scene_find(&scene, 2)->shown.x;
        if (now_s > 2) {
            ck_assert_double_eq_tol((x - before) / elapsed_s, speed, speed * 0.05);
            ck_assert_double_lt(frame * speed / 30 - x, 2 * speed / 30);
        }
        before = x;
    }
    ls_scene_free(&scene);
}

/* They stopped five frames ago, and the prediction has walked them on a metre too far. */
TEST(no_one_jumps_when_a_rollback_moves_them)
{
    const double stride = 0.2;
    ls_scene scene = {0};
    double before = 0;
    for (uint32_t picture = 0; picture < 200; picture++) {
        uint32_t frame = picture / 2 + 1;
        scene.rolled_back |= picture == 120;
        if (frame != scene.frames[0])
            add_view(&scene, frame, (frame <= 60 ? frame : 55) * stride, 0, "");
        ls_scene_advance(&scene, 1.0 / 60, 30, NULL);
        double x = ls_scene_find(&scene, 2)->shown.x;
        ck_assert_double_le(fabs(x - before), picture == 0 ? 1 : stride);
        before = x;
    }
    ck_assert_double_eq_tol(before, 55 * stride, 0.01);
    ls_scene_free(&scene);
}

TEST(when_frames_stop_everyone_comes_to_rest_where_the_last_put_them)
{
    ls_scene scene = {0};
    add_view(&scene, 1, 0, 350, "");
    add_view(&scene, 2, 1, 10, "");
    for (int screen = 0; screen < 60; screen++) {
        ls_scene_advance(&scene, 1.0 / 120, 30, NULL);
        ck_assert_float_le(fabsf(remainderf(ls_scene_find(&scene, 2)->shown.facing, 360)), 10.01f);
    }
    ck_assert_float_eq(ls_scene_find(&scene, 2)->shown.x, 1);
    ls_scene_free(&scene);
}

TEST(no_one_glides_through_a_teleport_or_a_seek)
{
    ls_scene scene = {0};
    add_view(&scene, 100, 0, 0, "");
    add_view(&scene, 101, 50, 0, "");
    ls_scene_advance(&scene, 0.001, 30, NULL);
    ck_assert_float_eq(ls_scene_find(&scene, 2)->shown.x, 50);
    add_view(&scene, 20, 49, 0, "");
    ls_scene_advance(&scene, 0.001, 30, NULL);
    ck_assert_float_eq(ls_scene_find(&scene, 2)->shown.x, 49);
    ls_scene_free(&scene);
}

TEST(the_players_own_character_alone_takes_the_predicted_pose)
{
    ls_scene scene = {0};
    add_view(&scene, 1, 0, 0, "");
    ls_scene_advance(&scene, 0.01, 30, &(ls_pose){.x = 3 << 16, .animation = "roll"});
    ck_assert_float_eq(ls_scene_own(&scene)->shown.x, 3);
    ck_assert_str_eq(ls_scene_own(&scene)->animation, "roll");
    ck_assert_float_eq(ls_scene_find(&scene, 2)->shown.x, 0);
    ls_scene_free(&scene);
}

TEST_EACH(a_cue_is_captioned_once_in_the_players_language, 2)
{
    const char *cues = "{\"frame\":2,\"kind\":\"animation\"},{\"frame\":2,\"kind\":\"dialogue\","
                       "\"subject\":2,\"text\":\"Hello\",\"text_zh\":\"你好\"}";
    ls_scene scene = {.chinese = _i};
    for (uint32_t frame = 1; frame <= 4; frame++)
        add_view(&scene, frame, 0, 0, frame >= 2 ? cues : "");
    ck_assert_str_eq(scene.captions[0].text, _i ? "你好" : "Hello");
    ck_assert_str_eq(scene.captions[0].speaker, "Wen");
    ck_assert_str_eq(scene.captions[1].text, "");
    ls_scene_free(&scene);
}

TEST(only_the_walls_that_reach_into_an_area_are_given)
{
    ls_buffer map = {0};
    ls_print(&map, "{\"walls\": [[1000, 50, -1000, 50]");
    for (int y = 0; y < 200; y++)
        ls_print(&map, ", [0, %d, 1, %d]", y, y);
    ls_print(&map, ", [90, 50, 91, 50], [3, -999, 3, 999]]}");
    ls_scene walled = {0};
    ls_scene_set_map(&walled, ls_buffer_bytes(&map));
    ls_wall_cursor near = {&walled, {-5, 29.5f, 5, 70.5f}};
    ck_assert_float_eq(ls_get_float_at(ls_next_wall(&near), 0), 1000);
    for (int y = 30; y <= 70; y++)
        ck_assert_float_eq(ls_get_float_at(ls_next_wall(&near), 1), y);
    ck_assert_float_eq(ls_get_float_at(ls_next_wall(&near), 1), -999);
    ck_assert_ptr_null(ls_next_wall(&near));
    ls_scene_free(&walled);
    ls_buffer_free(&map);
}
