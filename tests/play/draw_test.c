/* Draws into memory, with SDL's software renderer. */
#include "play/draw.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

/* A quarter of a pixel to the point. */
enum { WIDTH = 320, HEIGHT = 180 };

static SDL_Surface *surface;
static ls_feed feed;
static ls_screen screen;

static void open_screen(void)
{
    ls_error error;
    surface = SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 32, SDL_PIXELFORMAT_RGB888);
    feed = (ls_feed){.status = {.state = LS_CLIENT_PLAYING, .tick_hz = 30}};
    screen = (ls_screen){.camera.metre = 30, .feed = &feed, .scene = &feed.scene};
    screen.canvas.renderer = SDL_CreateSoftwareRenderer(surface);
    screen.canvas.fonts = ls_fonts_open(screen.canvas.renderer, &error);
    ck_assert_msg(screen.canvas.fonts, "%s", error.text);
    ls_canvas_begin(&screen.canvas, LS_RGB(0));
}

static void close_screen(void)
{
    ls_feed_close(&feed);
    ls_fonts_close(screen.canvas.fonts);
    SDL_DestroyRenderer(screen.canvas.renderer);
    SDL_FreeSurface(surface);
    SDL_Quit();
}

AROUND_EACH_TEST(open_screen, close_screen)

static uint32_t color_at(float x, float y)
{
    SDL_RenderFlush(screen.canvas.renderer);
    return ((uint32_t *)surface->pixels)[(int)(y / 4) * WIDTH + (int)(x / 4)] & 0xffffff;
}

static uint64_t digest(void)
{
    SDL_RenderFlush(screen.canvas.renderer);
    return ls_hash((ls_bytes){surface->pixels, sizeof(uint32_t) * WIDTH * HEIGHT}, 0);
}

static void show(const char *map, const char *view)
{
    ls_scene_set_map(&feed.scene, ls_bytes_of_text(map));
    ls_scene_add_view(&feed.scene, feed.scene.frames[0] + 1, ls_bytes_of_text(view), false);
    ls_scene_advance(&feed.scene, 0.1, 30, NULL);
    ls_draw(&screen);
}

TEST(a_concave_shape_is_filled_though_it_reaches_far_off_the_screen)
{
    const ls_point cup[] = {{-9e5f, 100}, {400, 100},  {400, 500},   {800, 500},
                            {800, 100},   {9e5f, 100}, {9e5f, 9e5f}, {-9e5f, 9e5f}};
    ls_paint_polygon(&screen.canvas, cup, LS_COUNT(cup), LS_RGB(0xff0000));
    ck_assert_uint_eq(color_at(200, 300), 0xff0000);
    ck_assert_uint_eq(color_at(1000, 300), 0xff0000);
    ck_assert_uint_eq(color_at(600, 600), 0xff0000);
    ck_assert_uint_eq(color_at(600, 300), 0);
    ck_assert_uint_eq(color_at(200, 50), 0);
}

/* A font without them would give the same empty boxes for both. */
TEST(chinese_names_are_drawn_with_their_own_characters)
{
    ck_assert_msg(ls_fonts_cover(screen.canvas.fonts, "宝箱"), "install a Chinese font");
    uint64_t drawn[2];
    for (int i = 0; i < 2; i++) {
        ls_canvas_begin(&screen.canvas, LS_RGB(0));
        ls_paint_text(&screen.canvas, (ls_point){100, 100}, (ls_style){80, LS_INK},
                      i ? "宝箱" : "神龛");
        drawn[i] = digest();
    }
    ck_assert_uint_ne(drawn[0], drawn[1]);
}

TEST(the_shown_rows_can_be_clicked_and_the_selected_one_stands_out)
{
    show("{}", "{\"you\":{\"list\":[{\"name\":\"a\"},{\"name\":\"b\",\"shown\":true},"
               "{\"name\":\"c\",\"shown\":true,\"selected\":true},{\"name\":\"d\"}]}}");
    const SDL_FRect *rows = screen.click_areas.rows;
    ck_assert(rows[0].w > 0 && rows[1].y > rows[0].y && rows[2].w == 0);
    ck_assert_uint_lt(color_at(rows[0].x + 120, rows[0].y + 16), 0x400000);
    ck_assert_uint_gt(color_at(rows[1].x + 120, rows[1].y + 16), 0xe00000);
}

/* The picture of a view, which may be written with ' for ". */
LS_PRINTF(1) static uint64_t picture(const char *format, ...)
{
    char view[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(view, sizeof view, format, args);
    va_end(args);
    for (char *quote = view; (quote = strchr(quote, '\''));)
        *quote = '"';
    ls_scene_set_map(&feed.scene, ls_bytes_of_text("{}"));
    ls_scene_add_view(&feed.scene, 1, ls_bytes_of_text(view), true);
    ck_assert_ptr_nonnull(feed.scene.view);
    ls_draw(&screen);
    return digest();
}

static void expect_all_different(const char *start, const char *const *values, size_t count)
{
    uint64_t seen[16];
    for (size_t i = 0; i < count; i++) {
        seen[i] = picture("%s%s", start, values[i]);
        for (size_t j = 0; j < i; j++)
            ck_assert_msg(seen[i] != seen[j], "%s looks like %s", values[i], values[j]);
    }
}

TEST(a_thing_with_no_model_is_not_drawn)
{
    uint64_t bare = picture("{}");
    ck_assert_uint_eq(picture("{'entities': [{'kind': 'interactable'}]}"), bare);
    ck_assert_uint_eq(picture("{'entities': [{'kind': 'gadget', 'barrier': [0, -2, 0, 2]}]}"),
                      bare);
    ck_assert_uint_ne(picture("{'entities': [{'kind': 'interactable', 'model': 'x'}]}"), bare);
    ck_assert_uint_ne(picture("{'entities': [{'kind': 'interactable', 'effect': 'x'}]}"), bare);
}

TEST(doors_and_gates_each_look_their_own_open_and_shut)
{
    static const char *const looks[] = {
        "'hidden': true}]}",
        "'model': 'door'}]}",
        "'model': 'door', 'barrier': [-2, 0, 2, 0]}]}",
        "'model': 'door', 'opening': [-2, 0, 2, 0]}]}",
        "'model': 'gate', 'barrier': [-2, 0, 2, 0]}]}",
        "'model': 'gate', 'opening': [-2, 0, 2, 0]}]}",
        "'model': 'crate', 'barrier': [-2, 0, 2, 0]}]}",
    };
    expect_all_different("{'entities': [{'kind': 'gadget', ", looks, LS_COUNT(looks));
}

TEST(a_row_has_the_icon_that_the_table_names)
{
    static const char *const icons[] = {"interact'}]}}", "talk'}]}}", "item'}]}}", "big_chest'}]}}",
                                        "key'}]}}",      "herb'}]}}", "mine'}]}}", "pray'}]}}"};
    expect_all_different("{'you': {'list': [{'kind': 'interactable', 'shown': true, 'icon': '",
                         icons, LS_COUNT(icons));
}

TEST(a_dialogues_choices_can_be_clicked_and_a_line_with_none_is_clicked_to_go_on)
{
    const SDL_FRect *rows = screen.click_areas.rows;
    picture("{'you': {'dialogue': {'text': 'Well?', 'choices': [{'text': 'a'}, {'text': 'b', "
            "'selected': true}]}}}");
    ck_assert(rows[0].w > 0 && rows[1].y > rows[0].y && rows[2].w == 0);
    ck_assert_uint_lt(color_at(rows[0].x + 200, rows[0].y + 15), 0x400000);
    ck_assert_uint_gt(color_at(rows[1].x + 200, rows[1].y + 15), 0xe00000);
    picture("{'you': {'dialogue': {'text': 'Well.'}}}");
    ck_assert(rows[0].w > 0 && rows[1].w == 0);
}

TEST(quests_and_experience_are_shown_and_words_follow_the_locale)
{
    static const char *const yous[] = {
        "}}",
        "'quest_log': [{'id': 7}]}}",
        "'quest_log': [{'name': 'Herbs'}]}}",
        "'quest_log': [{'name': 'Herbs', 'goal': 'Pick three.'}]}}",
        "'experience': 30, 'next_level_at': 100}}",
        "'experience': 80, 'next_level_at': 100}}",
    };
    expect_all_different("{'you': {", yous, LS_COUNT(yous));
    feed.scene.chinese = true;
    ck_assert_uint_eq(picture("{'you': {'dialogue': {'text': 'Yes', 'text_zh': '好'}}}"),
                      picture("{'you': {'dialogue': {'text': '好'}}}"));
}

TEST(terrain_follows_a_regions_name_and_night_darkens_it)
{
    const char *map = "{\"regions\":[{\"name\":\"old_lake\",\"points\":[[-8,0]],\"radius\":5}]}";
    show(map, "{\"minute\":720}");
    uint32_t lake = color_at(400, 360), meadow = color_at(880, 360);
    ck_assert_uint_gt(lake & 255, lake >> 8 & 255);
    ck_assert_uint_lt(meadow & 255, meadow >> 8 & 255);
    show(map, "{\"minute\":0}");
    ck_assert_uint_lt(color_at(880, 360) >> 8 & 255, (meadow >> 8 & 255) * 2 / 3);
}

static const char full_map[] =
    "{\"bounds\":[-9,-9,9,9],\"walls\":[[0,0,4,0],[4,0,4,4],[4,4,0,4],[0,4,0,0],[5,5,6,7]],"
    "\"regions\":[{\"name\":\"wood\",\"points\":[[0,0],[5,0],[2,1],[0,5]],\"radius\":1}]}";

static const char full_view[] =
    "{\"minute\":1300,\"weather\":\"rain\",\"frames_left\":99,"
    "\"players\":[{\"seat\":0,\"name\":\"%s%n\",\"score\":3,\"present\":true}],\"entities\":["
    "{\"guid\":1,\"kind\":\"player\",\"seat\":0,\"name\":\"a\xff\\u0001\",\"x\":0,\"y\":0,\"z\":1,"
    "\"facing\":30,\"health\":5,\"max_health\":9,\"shield\":2,\"strike\":{\"range\":2,\"arc\":90}},"
    "{\"guid\":2,\"kind\":\"creature\",\"model\":\"wolf\",\"faction\":\"monsters\",\"x\":2,\"y\":1,"
    "\"radius\":1,\"alert\":\"alert\",\"strike\":{\"range\":2,\"width\":1}},"
    "{\"guid\":3,\"kind\":\"gadget\",\"model\":\"winch\",\"x\":-3,\"y\":1,\"progress\":40},"
    "{\"guid\":4,\"x\":1,\"y\":-3,\"barrier\":[0,-3,2,-3]}],"
    "\"you\":{\"guid\":1,\"items\":[{\"name\":\"Key\",\"count\":1}],"
    "\"experience\":5,\"level_at\":1,\"next_level_at\":9,\"quest_log\":[{\"id\":1,\"goal\":\"Go\"}]"
    ","
    "\"dialogue\":{\"speaker\":\"A\",\"text\":\"B\",\"choices\":[{\"text\":\"C\",\"selected\":true}"
    "]},"
    "\"skills\":[{\"name\":\"mend\",\"cooldown_frames\":9,\"wait_frames\":3}],"
    "\"list\":[{\"guid\":3,\"name\":\"Mend\",\"shown\":true,\"selected\":true}],"
    "\"cues\":[{\"frame\":9,\"kind\":\"dialogue\",\"text\":\"Hello\",\"subject\":2}]}}";

/* Replaces about one value in five, at any depth, by one that its reader does not expect. */
static void spoil(cJSON *parent, ls_random *random)
{
    static const char *const odd[] = {"1e308", "-1e308", "0",  "-1",   "1e-30", "4000",
                                      "null",  "\"\"",   "[]", "[[]]", "{}",    "true"};
    for (cJSON *node = parent->child, *next; node; node = next) {
        next = node->next;
        if (ls_random_below(random, node->child ? 20 : 5) > 0) {
            spoil(node, random);
            continue;
        }
        cJSON *other = cJSON_Parse(odd[ls_random_below(random, LS_COUNT(odd))]);
        other->string = node->string ? ls_strdup(node->string) : NULL;
        cJSON_ReplaceItemViaPointer(parent, node, other);
    }
}

static char *spoiled(const char *text, ls_random *random)
{
    cJSON *json = cJSON_Parse(text);
    ck_assert_ptr_nonnull(json);
    spoil(json, random);
    char *printed = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    return printed;
}

TEST(any_json_from_a_game_is_drawn_without_harm)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        ls_random random = ls_random_seeded(seed);
        char *map = spoiled(full_map, &random), *view = spoiled(full_view, &random);
        show(map, view);
        ck_assert_ptr_nonnull(feed.scene.view);
        free(map);
        free(view);
    }
    show("[", "not JSON");
    ck_assert_uint_eq(color_at(8, 8), 0x1a232d);
}
