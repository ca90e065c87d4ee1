#include "net/lws.h"

#include "base/memory.h"

ls_lws *ls_lws_open(uv_loop_t *loop, struct lws_context_creation_info settings,
                    lws_callback_function *callback, ls_error *error)
{
    /* It would write to stderr, from the loop, as often as a stranger likes. */
    lws_set_log_level(0, NULL);
    ls_lws *lws = ls_alloc(1, sizeof *lws);
    lws->protocols[0] = (struct lws_protocols){.name = "http", .callback = callback};
    settings.options |= LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    settings.foreign_loops = (void *[]){loop};
    settings.pcontext = &lws->context;
    settings.protocols = lws->protocols;
    settings.uid = settings.gid = -1;
    /* Our own deadlines come first. */
    settings.timeout_secs = settings.timeout_secs_ah_idle = 120;
    /* Or it takes $http_proxy, even for loopback, and looks its name up on the loop. */
    settings.http_proxy_address = "";
    /* Or its tables follow the limit on descriptors, which a container may set to a billion. */
    settings.fd_limit_per_thread = 512;

    lws->context = lws_create_context(&settings);
    lws->vhost = lws->context ? lws_create_vhost(lws->context, &settings) : NULL;
    uv_check_init(loop, &lws->closer);
    uv_timer_init(loop, &lws->waker);
    if (lws->vhost)
        return lws;
    ls_error_set(error, "libwebsockets cannot run on libuv; install libwebsockets-evlib-uv");
    ls_lws_close(lws);
    return NULL;
}

static void on_waker_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, ls_lws, waker));
}

static void on_closer_closed(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&LS_OWNER(handle, ls_lws, closer)->waker, on_waker_closed);
}

/* On a loop that is not its own, a context is destroyed twice: once to close its connections and
 * then its handles, which takes a turn each, and once more to free it. It gives no sign between.
 *
 * The first time, version 4.1 closes its eventfd, and then closes that number again at the end of
 * the turn. So it is done just before that end, and with the pool idle: no one can take the number.
 */
static void on_closing_turn(uv_check_t *check)
{
    enum { FIRST_TURN = 2, LAST_TURN = FIRST_TURN + 4 };
    ls_lws *lws = LS_OWNER(check, ls_lws, closer);
    if (lws->closing_turns + 1 == FIRST_TURN && check->loop->active_reqs.count > 0)
        return;
    int turn = ++lws->closing_turns;
    if (lws->context && (turn == FIRST_TURN || turn == LAST_TURN))
        lws_context_destroy(lws->context);
    if (turn == LAST_TURN)
        uv_close((uv_handle_t *)check, on_closer_closed);
}

static void on_woken(uv_timer_t *timer)
{
    (void)timer;
}

void ls_lws_close(ls_lws *lws)
{
    uv_check_start(&lws->closer, on_closing_turn);
    uv_timer_start(&lws->waker, on_woken, 1, 1);
}

void ls_lws_hang_up(struct lws *wsi)
{
    lws_set_opaque_user_data(wsi, NULL);
    lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}
