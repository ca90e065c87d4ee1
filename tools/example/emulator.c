/* An NES emulator as a game for Lockstep: a program that knows nothing of lockstep, and keeps all
 * its state in globals. This adapts Nestopia's libretro core. The content is the cartridge, the
 * first seats hold the pads, and input bit N is libretro's joypad button N.
 *
 *     cc -shared -fPIC $(pkg-config --cflags lockstep) -I/usr/include/libretro-common \
 *         emulator.c -o emulator.so
 *     lockstepd --game ./emulator.so --content /usr/share/nes/efp.nes --room-size 2 */
#include <dlfcn.h>
#include <libretro.h>
#include <lockstep/game.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Where Debian has it; the loader expands $LIB. Every machine needs the same version of it. */
#ifndef CORE_PATH
#define CORE_PATH "/usr/$LIB/libretro/nestopia_libretro.so"
#endif

#define BUTTON(name) (1U << RETRO_DEVICE_ID_JOYPAD_##name)

enum { PADS = 2 };

#define CORE_FUNCTIONS(X)         \
    X(set_environment)            \
    X(set_video_refresh)          \
    X(set_audio_sample_batch)     \
    X(set_input_poll)             \
    X(set_input_state)            \
    X(init)                       \
    X(deinit)                     \
    X(load_game)                  \
    X(unload_game)                \
    X(set_controller_port_device) \
    X(run)                        \
    X(serialize_size)             \
    X(serialize)                  \
    X(unserialize)                \
    X(get_memory_data)

/* The one match that a process can hold. */
static struct {
    void *library;
#define X(name) __typeof__(retro_##name) *(name);
    CORE_FUNCTIONS(X)
#undef X
    uint32_t pads[PADS];
    void *snapshot;
    size_t snapshot_size;
} core;

/* The core is given no settings, which could differ between machines, and no real folder. */
static bool answer_core(unsigned question, void *answer)
{
    if (question == RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY)
        *(const char **)answer = "/nonexistent";
    return question == RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY ||
           question == RETRO_ENVIRONMENT_SET_PIXEL_FORMAT;
}

/* A player's build would show these and play those. */
static void take_picture(const void *pixels, unsigned width, unsigned height, size_t pitch)
{
    (void)pixels, (void)width, (void)height, (void)pitch;
}

static size_t take_sound(const int16_t *samples, size_t count)
{
    (void)samples;
    return count;
}

static void poll_pads(void)
{
}

static int16_t read_pad(unsigned port, unsigned device, unsigned index, unsigned button)
{
    (void)index;
    return (int16_t)(port < PADS && device == RETRO_DEVICE_JOYPAD && button < 32 &&
                     (core.pads[port] >> button & 1));
}

static bool open_core(void)
{
    core.library = dlopen(CORE_PATH, RTLD_NOW);
    bool found = core.library != NULL;
#define X(name) found = found && (*(void **)&core.name = dlsym(core.library, "retro_" #name));
    CORE_FUNCTIONS(X)
#undef X
    return found;
}

static bool power_on(ls_bytes cartridge)
{
    core.set_environment(answer_core);
    core.set_video_refresh(take_picture);
    core.set_audio_sample_batch(take_sound);
    core.set_input_poll(poll_pads);
    core.set_input_state(read_pad);
    core.init();
    if (!core.load_game(&(struct retro_game_info){"game.nes", cartridge.data, cartridge.size})) {
        core.deinit();
        return false;
    }
    for (unsigned port = 0; port < PADS; port++)
        core.set_controller_port_device(port, RETRO_DEVICE_JOYPAD);
    return true;
}

static void *refuse(ls_sink error, const char *reason)
{
    error.write(error.context, reason, strlen(reason));
    if (core.library)
        dlclose(core.library);
    memset(&core, 0, sizeof core);
    return NULL;
}

static void *create(const ls_setup *setup, ls_sink error)
{
    if (setup->content.size == 0)
        return refuse(error, "there is no cartridge; give a .nes file as --content");

    /* Nestopia saves some sound registers that it never sets, so they would hold whatever the
     * memory held before. This makes malloc fill what it gives with ~0xff, which is zero. */
    mallopt(M_PERTURB, 0xff);
    bool opened = open_core(), on = opened && power_on(setup->content);
    mallopt(M_PERTURB, 0);
    if (!opened)
        return refuse(error, dlerror());
    if (!on)
        return refuse(error, "the content is not a cartridge that Nestopia can play");

    core.snapshot_size = core.serialize_size();
    core.snapshot = malloc(core.snapshot_size);
    if (!core.snapshot)
        abort();
    return &core;
}

static void destroy(void *match)
{
    (void)match;
    core.unload_game();
    core.deinit();
    dlclose(core.library); /* so that the next match starts from fresh globals */
    free(core.snapshot);
    memset(&core, 0, sizeof core);
}

static void step(void *match, const ls_frame *frame)
{
    (void)match;
    for (uint32_t seat = 0; seat < PADS && seat < frame->seats; seat++)
        core.pads[seat] = frame->inputs[seat];
    core.run();
}

static void save(const void *match, ls_sink snapshot)
{
    (void)match;
    memset(core.snapshot, 0, core.snapshot_size);
    if (!core.serialize(core.snapshot, core.snapshot_size))
        abort();
    snapshot.write(snapshot.context, core.snapshot, core.snapshot_size);
}

static bool load(void *match, ls_bytes snapshot)
{
    (void)match;
    return snapshot.size == core.snapshot_size && core.unserialize(snapshot.data, snapshot.size);
}

/* Pokes the console's memory, as a cheat cartridge does. */
static void cheat(void *match, uint32_t seat)
{
    (void)match, (void)seat;
    ((uint8_t *)core.get_memory_data(RETRO_MEMORY_SYSTEM_RAM))[0x7ff] ^= 0x55;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "nestopia",
        .rules = 1,
        .create = create,
        .destroy = destroy,
        .step = step,
        .save = save,
        .load = load,
        .tick_hz = 60,
        .legal_bits = BUTTON(A) | BUTTON(B) | BUTTON(SELECT) | BUTTON(START) | BUTTON(UP) |
                      BUTTON(DOWN) | BUTTON(LEFT) | BUTTON(RIGHT),
        .cheat = cheat,
        .uses_globals = true,
    };
    return &game;
}
