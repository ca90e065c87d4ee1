#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memfd_create and closefrom
#include "worker/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"

int ls_sealed_file(const char *name, ls_bytes bytes)
{
    int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 ||
        ((bytes.size == 0 || pwrite(file, bytes.data, bytes.size, 0) == (ssize_t)bytes.size) &&
         fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0))
        return file;
    close(file);
    return -1;
}

static ls_words environment_of_worker(void)
{
    static const char *const withheld[] = {
        "LOCKSTEP_",
        "PG",
        "AGONES_",
        "NOTIFY_SOCKET=",
        "WATCHDOG_",
        "LISTEN_",
        "CREDENTIALS_DIRECTORY=",
    };
    _Static_assert(LS_WORKER_PROTOCOL == 1, "the variable tells the version");
    ls_words variables = {0};
    ls_words_add(&variables, LS_WORKER_VARIABLE "=1");
    for (char **variable = environ; *variable; variable++) {
        bool kept = true;
        for (size_t i = 0; i < LS_COUNT(withheld); i++)
            kept &= strncmp(*variable, withheld[i], strlen(withheld[i])) != 0;
        if (kept)
            ls_words_add(&variables, *variable);
    }
    ls_words_add(&variables, NULL);
    return variables;
}

static bool is_given(const int *given, int descriptor)
{
    for (int i = STDOUT_FILENO; i < LS_WORKER_DESCRIPTORS; i++)
        if (given[i] == descriptor)
            return true;
    return false;
}

/* Gives the child `given[N]` as its descriptor N, from 1, and no others. They go by way of spare
 * numbers, since one may be where another belongs. Gives errno. */
static int plan_descriptors(posix_spawn_file_actions_t *actions, const int *given)
{
    int spare[LS_WORKER_DESCRIPTORS], next = LS_WORKER_DESCRIPTORS, status = 0;
    for (int i = STDOUT_FILENO; i < LS_WORKER_DESCRIPTORS && status == 0; i++) {
        while (is_given(given, next))
            next++;
        spare[i] = next++;
        status = posix_spawn_file_actions_adddup2(actions, given[i], spare[i]);
    }
    for (int i = STDOUT_FILENO; i < LS_WORKER_DESCRIPTORS && status == 0; i++)
        status = posix_spawn_file_actions_adddup2(actions, spare[i], i);
    if (status == 0)
        status = posix_spawn_file_actions_addclosefrom_np(actions, LS_WORKER_DESCRIPTORS);
    if (status == 0)
        status = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return status;
}

/* Not by fork, which would copy a large daemon's page tables while its rooms wait. Gives errno. */
static int spawn(ls_process *process, const int *descriptors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int status = plan_descriptors(&actions, descriptors);

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);

    const ls_program *program = process->program;
    const char *arguments[] = {program->launcher, program->path,
                               program->in_place ? "in-place" : "copy", NULL};
    ls_words variables = environment_of_worker();
    if (status == 0)
        status = posix_spawn(&process->pid, program->launcher, &actions, &attributes,
                             (char **)arguments, (char **)variables.at);
    ls_words_free(&variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

/* As a reader too, so that writing to a worker that has died raises no SIGPIPE. */
static int open_for_writing(int pipe)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", pipe);
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool ls_process_start(ls_process *process, const ls_program *program, int content, ls_error *error)
{
    int requests[2] = {-1, -1}, responses[2] = {-1, -1}, output[2] = {-1, -1};
    int activity = memfd_create("activity", MFD_CLOEXEC);
    bool ready = activity >= 0 && ftruncate(activity, sizeof(ls_activity)) == 0 &&
                 pipe2(requests, O_CLOEXEC) == 0 && pipe2(responses, O_CLOEXEC) == 0 &&
                 (!program->quiet || pipe2(output, O_CLOEXEC) == 0);
    int to = ready ? open_for_writing(requests[1]) : -1;
    *process = (ls_process){program, 0, {responses[0], to}, output[0], activity};

    int printed = program->quiet ? output[1] : STDERR_FILENO;
    const int descriptors[LS_WORKER_DESCRIPTORS] = {
        -1, printed, printed, requests[0], responses[1], activity, content, program->code,
    };
    int status = to >= 0 ? spawn(process, descriptors) : errno;
    close(requests[0]);
    close(requests[1]);
    close(responses[1]);
    close(output[1]);
    if (status != 0) {
        ls_process_free(process);
        return LS_FAIL(error, "could not be started by %s: %s", program->launcher,
                       strerror(status));
    }
    fcntl(responses[0], F_SETFL, O_NONBLOCK);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    return true;
}

/* Read, and not mapped, so that a worker that shrinks the file cannot crash its parent. */
ls_activity ls_process_activity(const ls_process *process)
{
    ls_activity activity;
    bool whole = pread(process->activity, &activity, sizeof activity, 0) == sizeof activity;
    return whole && activity.hook < LS_HOOK_COUNT ? activity : (ls_activity){0};
}

static uint64_t private_bytes_of(pid_t pid)
{
    char path[32], text[128] = "", *at = text;
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool known = read(file, text, sizeof text - 1) > 0;
    close(file);
    strtoull(at, &at, 10);
    uint64_t resident = strtoull(at, &at, 10), shared = strtoull(at, &at, 10);
    return known ? (resident - shared) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

ls_process_usage ls_process_usage_of(const ls_process *process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (process->pid != 0 && clock_getcpuclockid(process->pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (ls_process_usage){(uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec,
                              private_bytes_of(process->pid)};
}

bool ls_process_check_time(ls_process *process, ls_error *cause)
{
    ls_activity activity = ls_process_activity(process);
    process->stuck_ms =
        activity.serial == process->serial ? process->stuck_ms + LS_PROCESS_CHECK_MS : 0;
    process->serial = activity.serial;

    const ls_worker_limits *limits = &process->program->limits;
    bool loads = activity.hook == LS_HOOK_OPEN_CONTENT || activity.hook == LS_HOOK_CREATE ||
                 activity.hook == LS_HOOK_LOAD;
    uint32_t limit_ms = loads ? limits->load_ms : limits->step_ms;
    return limit_ms == 0 || process->stuck_ms < limit_ms ||
           LS_FAIL(cause, "did not answer within %g s", limit_ms / 1000.0);
}

bool ls_process_check_memory(const ls_process *process, uint64_t bytes, ls_error *cause)
{
    uint32_t limit = process->program->limits.megabytes;
    return limit == 0 || bytes / 1000000 <= limit ||
           LS_FAIL(cause, "passed the limit of %u MB of memory", limit);
}

void ls_process_dismiss(ls_process *process)
{
    close(process->stream.to);
    process->stream.to = -1;
}

void ls_process_kill(const ls_process *process)
{
    if (process->pid == 0)
        return;
    kill(process->pid, SIGKILL); /* in case it has left its group */
    kill(-process->pid, SIGKILL);
}

bool ls_process_reap(ls_process *process, bool wait, ls_error *cause)
{
    /* It is left a zombie at first, so that the group's id is still its own. */
    siginfo_t end = {0};
    int status, options = WEXITED | WNOWAIT | (wait ? 0 : WNOHANG);
    while ((status = waitid(P_PID, (id_t)process->pid, &end, options)) != 0 && errno == EINTR)
        continue;
    if (status == 0 && end.si_pid == 0)
        return false;
    if (status == 0) {
        ls_process_kill(process);
        waitpid(process->pid, NULL, 0);
    }
    process->pid = 0;

    const char *name = sigabbrev_np(end.si_status);
    if (end.si_code == CLD_EXITED)
        ls_error_set(cause, "exited with status %d", end.si_status);
    else if (name)
        ls_error_set(cause, "died of SIG%s", name);
    else
        ls_error_set(cause, "died of signal %d", end.si_status);
    return true;
}

void ls_process_free(ls_process *process)
{
    close(process->stream.from);
    close(process->stream.to);
    close(process->output);
    close(process->activity);
    ls_stream_free(&process->stream);
    *process = (ls_process){process->program, process->pid, {-1, -1}, -1, -1};
}

ls_game_fault ls_game_fault_of(ls_activity activity, const char *cause)
{
    ls_game_fault fault = {(ls_hook)activity.hook, activity.frame};
    ls_text_copy(fault.cause, sizeof fault.cause, cause);
    return fault;
}
