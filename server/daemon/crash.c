/* When a resumed room's tick crashes the process, marks that room on the way down. Otherwise a
 * game that always crashes on its next frame would keep every other room from running too. */
#include <pthread.h>
#include <signal.h>

#include "base/memory.h"
#include "daemon/state.h"
#include "store/recovery.h"

static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

static struct {
    const ls_daemon *daemon;
    pthread_t loop_thread;
    struct sigaction earlier[LS_COUNT(numbers)];
    char stack[64 << 10]; /* for when the crash is an overflow of the usual one */
} watch;

void ls_daemon_unwatch_crashes(void)
{
    for (size_t i = 0; watch.daemon && i < LS_COUNT(numbers); i++)
        sigaction(numbers[i], &watch.earlier[i], NULL);
    watch.daemon = NULL;
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    const ls_daemon *daemon = watch.daemon;
    if (daemon && pthread_equal(pthread_self(), watch.loop_thread)) {
        const ls_room *room = ls_lobby_room_ticking(daemon->lobby);
        if (room && ls_room_info_of(room)->epoch > 0)
            ls_recovery_blame(&daemon->folder, ls_room_info_of(room)->id);
    }
    ls_daemon_unwatch_crashes();
    /* A fault happens again by itself, in the place that a core dump should show. */
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

void ls_daemon_watch_crashes(const ls_daemon *daemon)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = watch.stack, .ss_size = sizeof watch.stack}, NULL);
    watch.daemon = daemon;
    watch.loop_thread = pthread_self();
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < LS_COUNT(numbers); i++)
        sigaction(numbers[i], &action, &watch.earlier[i]);
}
