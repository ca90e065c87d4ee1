#include "builtin/sim/fixture.h"

#include "builtin/content/compile.h"
#include "command/console.h"

ls_sim *sim;
uint32_t held[LS_MAX_SEATS];
bool filled[LS_MAX_SEATS];

static const char *folder;
static ls_buffer pack;

static const char *own_folder(void)
{
    return folder ? folder : (folder = ls_test_folder());
}

void write_file(const char *name, const char *text)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", own_folder(), name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (; *text; text++)
        fputc(*text == '\'' ? '"' : *text, file);
    ck_assert_int_eq(fclose(file), 0);
}

void remove_file(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", own_folder(), name);
    ck_assert_int_eq(remove(path), 0);
}

void write_world(const char *name, const char *members)
{
    ls_buffer text = {0};
    ls_print(&text, "{'%s': {%s}}", name, members);
    write_file("worlds.json", ls_buffer_text(&text));
    ls_buffer_free(&text);
}

const char *compile(void)
{
    static ls_buffer report;
    char shipped[4096], added[4096];
    ck_assert_msg(getenv("LOCKSTEP_SOURCE"), "set LOCKSTEP_SOURCE to the repository");
    snprintf(shipped, sizeof shipped, "%s/configs/content", getenv("LOCKSTEP_SOURCE"));
    snprintf(added, sizeof added, "%s/configs/rules2", getenv("LOCKSTEP_SOURCE"));
    ls_faults faults = {0};
    ls_buffer_clear(&pack);
    ls_buffer_clear(&report);
    ls_content_compile(&(ls_words){(const char *[]){shipped, added, own_folder()}, 3}, &pack,
                       &faults);
    ls_faults_print(&faults, &report);
    ls_faults_free(&faults);
    return ls_buffer_text(&report);
}

ls_bytes compiled_pack(void)
{
    return ls_buffer_bytes(&pack);
}

ls_sim *create_match(const char *world, uint32_t seats, uint64_t seed)
{
    ls_error error;
    ls_setup setup = {seed, seats, LS_HZ, ls_builtin_game()->rules, world, compiled_pack()};
    ls_sim *match = ls_builtin_game()->create(&setup, ls_error_sink(&error));
    ck_assert_msg(match, "%s", error.text);
    return match;
}

static void play(const ls_event *events, uint32_t count)
{
    ls_builtin_game()->step(sim,
                            &(ls_frame){ls_now(sim) + 1, sim->seats, held, filled, events, count});
}

static ls_event joining(uint32_t seat)
{
    return (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text(seat ? "Bo" : "Ann")};
}

void start(const char *world, uint32_t seats)
{
    if (sim)
        ls_builtin_game()->destroy(sim);
    const char *faults = compile();
    ck_assert_msg(pack.size > 0, "%s", faults);
    sim = create_match(world, seats, 1);
    memset(held, 0, sizeof held);
    ls_event joins[LS_MAX_SEATS];
    for (uint32_t seat = 0; seat < seats; seat++)
        joins[seat] = joining(seat);
    play(joins, seats);
}

void join(uint32_t seat)
{
    ls_event event = joining(seat);
    play(&event, 1);
}

void leave(uint32_t seat)
{
    play(&(ls_event){LS_EVENT_LEAVE, seat}, 1);
}

void step(int frames)
{
    while (frames-- > 0)
        play(NULL, 0);
}

void press(uint32_t seat, uint32_t buttons)
{
    held[seat] |= buttons;
    step(1);
    held[seat] &= ~buttons;
    step(1);
}

static bool run_game(const ls_call *call, uint32_t index)
{
    uint32_t seat = *(const uint32_t *)call->host;
    ls_command_output output = {0};
    ls_game_call use = {seat,
                        call->argc,
                        call->argv,
                        ls_buffer_sink(&output.text),
                        ls_buffer_sink(&output.json),
                        ls_buffer_sink(&output.event)};
    bool ok = ls_call_adopt(call, (ls_builtin_game()->commands[index].run)(sim, &use), &output);
    if (ok && output.event.size > 0)
        play(&(ls_event){LS_EVENT_ADMIN, seat, ls_buffer_bytes(&output.event)}, 1);
    ls_command_output_free(&output);
    return ok;
}

static const cJSON *parse(ls_buffer *text)
{
    static cJSON *json;
    cJSON_Delete(json);
    json = cJSON_ParseWithOpts(ls_buffer_text(text), NULL, true);
    ck_assert_msg(json, "not JSON: %.2000s", ls_buffer_text(text));
    return json;
}

const cJSON *try_as(uint32_t seat, const char *format, ...)
{
    static ls_answer answer;
    char line[256];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    ls_console console = {&seat, .game = ls_builtin_game(), .run_game = run_game};
    ls_console_run(&console, ls_bytes_of_text(line), &answer);
    return parse(&answer.json);
}

const cJSON *succeeded(const cJSON *answer)
{
    ck_assert_msg(number_at(answer, "ok") == 1, "%s", text_at(answer, "error"));
    return answer;
}

const cJSON *view_of(uint32_t seat)
{
    static ls_buffer text;
    ls_buffer_clear(&text);
    ls_builtin_game()->view(sim, seat, ls_buffer_sink(&text));
    return parse(&text);
}

const cJSON *json_at(const cJSON *json, const char *path)
{
    while (json && *path) {
        char key[64];
        int length = (int)strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", length, path);
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, atoi(key))
                                   : cJSON_GetObjectItemCaseSensitive(json, key);
        path += length + (path[length] == '.');
    }
    return json;
}

double number_at(const cJSON *json, const char *path)
{
    json = json_at(json, path);
    return cJSON_IsBool(json) ? cJSON_IsTrue(json) : cJSON_IsNumber(json) ? json->valuedouble : -1;
}

const char *text_at(const cJSON *json, const char *path)
{
    json = json_at(json, path);
    return cJSON_IsString(json) ? json->valuestring : "";
}

static void print_member(ls_buffer *out, const cJSON *json, const char *key)
{
    if (cJSON_IsString(json_at(json, key)))
        ls_print(out, "%s", text_at(json, key));
    else
        ls_print(out, "%.10g", number_at(json, key));
}

const char *column_of(const cJSON *json, const char *path, const char *key)
{
    static ls_buffer text;
    ls_buffer_clear(&text);
    ck_assert(cJSON_IsArray(json_at(json, path)));
    for (const cJSON *row = json_at(json, path)->child; row; row = row->next) {
        print_member(&text, row, key);
        ls_print(&text, "%s", row->next ? " " : "");
    }
    return ls_buffer_text(&text);
}

const char *cues_of(uint32_t seat)
{
    static ls_buffer text;
    ls_buffer_clear(&text);
    for (const cJSON *cue = json_at(run_as(seat, "show cues"), "cues")->child; cue;
         cue = cue->next) {
        ls_print(&text, "%s:", text_at(cue, "kind"));
        print_member(&text, cue, "value");
        ls_print(&text, "%s", cue->next ? " " : "");
    }
    return ls_buffer_text(&text);
}

ls_entity *place(const char *template, double x, double y, int facing)
{
    ls_entity model = {.template = ls_pack_named(sim->pack, LS_PACK_template, template),
                       .at = {(ls_fixed)(x * LS_ONE), (ls_fixed)(y * LS_ONE)},
                       .facing = LS_DEGREES(facing)};
    ck_assert_msg(model.template, "no template %s", template);
    ls_entity *entity = ls_spawn(sim, model);
    ck_assert_ptr_nonnull(entity);
    return entity;
}

void raise_event(const char *name, const ls_entity *source, const ls_entity *target)
{
    ls_name event = 0;
    while (strcmp(ls_text(sim->pack, event), name) != 0)
        ck_assert_int_lt(++event, sim->pack->name_count);
    ls_raise(sim, event, source, target, 0);
}
