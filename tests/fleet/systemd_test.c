#include "fleet/systemd.h"

#include <stdio.h>
#include <sys/un.h>

#include "net/rig.h"

static bool healthy;
static int times_asked;

static bool is_healthy(void *context)
{
    (void)context;
    times_asked++;
    return healthy;
}

static int bind_notify_socket(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/notify", ls_test_folder());
    int notify = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    ck_assert_int_eq(bind(notify, (struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, true);
    return notify;
}

/* Empty if there is none. */
static const char *next_message(int notify)
{
    static char text[64];
    ssize_t size = recv(notify, text, sizeof text - 1, 0);
    text[LS_MAX(size, 0)] = '\0';
    return text;
}

TEST(the_watchdog_is_fed_only_while_the_daemon_is_healthy)
{
    int notify = bind_notify_socket();
    setenv("WATCHDOG_USEC", "4000", true);
    ls_systemd systemd = {.healthy = is_healthy};
    ls_systemd_start(&systemd, test_loop());
    ck_assert_str_eq(next_message(notify), "READY=1");
    for (int round = 0; round < 6; round++) {
        healthy = round % 2;
        RUN_UNTIL(times_asked > round);
        ck_assert_str_eq(next_message(notify), healthy ? "WATCHDOG=1" : "");
    }
    ls_systemd_stop(&systemd);
    ck_assert_str_eq(next_message(notify), "STOPPING=1");
    finish_loop();
}
