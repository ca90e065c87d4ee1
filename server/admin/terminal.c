#include "admin/terminal.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 40, LINES_A_LOOK = 16, BLOCK_BYTES = 4096 };

static void print_answer(void *context, const ls_answer *answer)
{
    ls_terminal *terminal = context;
    terminal->waiting = false;
    ls_buffer text = {0};
    ls_answer_print(answer, &text);
    ls_outlet_write(terminal->answers, ls_buffer_bytes(&text));
    ls_buffer_free(&text);
}

static void read_block(ls_terminal *terminal)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (terminal->ended || terminal->typed.size >= BLOCK_BYTES || poll(&input, 1, 0) != 1)
        return;
    uint8_t block[BLOCK_BYTES];
    ssize_t size = read(STDIN_FILENO, block, sizeof block);
    if (size > 0)
        ls_write(&terminal->typed, block, (size_t)size);
    else if (size == 0 || (errno != EAGAIN && errno != EINTR && errno != EIO))
        terminal->ended = true;
}

/* What is too long is run as far as it has come, for the console to refuse. */
static bool run_line(ls_terminal *terminal)
{
    ls_buffer *typed = &terminal->typed;
    if (terminal->waiting || typed->size == 0)
        return false;
    const uint8_t *end = memchr(typed->data, '\n', typed->size);
    if (!end && !terminal->ended && typed->size < BLOCK_BYTES)
        return false;
    ls_bytes line = {typed->data, end ? (size_t)(end - typed->data) : typed->size};
    if (!terminal->skipping) {
        const ls_command_source source = {"stdin", NULL, &terminal->selection, print_answer,
                                          terminal};
        terminal->waiting = true;
        ls_admin_run(terminal->daemon, &source, line);
    }
    terminal->skipping = !end;
    ls_buffer_consume(typed, line.size + (end != NULL));
    return true;
}

static void look(uv_timer_t *timer)
{
    ls_terminal *terminal = timer->data;
    read_block(terminal);
    for (int lines = 0; lines < LINES_A_LOOK && run_line(terminal);)
        lines++;
    if (terminal->ended && terminal->typed.size == 0)
        uv_timer_stop(timer);
}

void ls_terminal_open(ls_terminal *terminal, uv_loop_t *loop, ls_daemon *daemon)
{
    /* In a shell's background, reading the terminal would stop the process. Now it gives EIO. */
    signal(SIGTTIN, SIG_IGN);
    *terminal = (ls_terminal){.daemon = daemon, .answers = ls_outlet_open(STDOUT_FILENO)};
    uv_timer_init(loop, &terminal->timer);
    terminal->timer.data = terminal;
    uv_timer_start(&terminal->timer, look, 0, LOOK_EVERY_MS);
}

void ls_terminal_close(ls_terminal *terminal)
{
    if (terminal->daemon)
        uv_close((uv_handle_t *)&terminal->timer, NULL);
}

void ls_terminal_free(ls_terminal *terminal)
{
    ls_outlet_close(terminal->answers);
    ls_buffer_free(&terminal->typed);
}
