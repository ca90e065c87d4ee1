/* The listener for players in browsers, beside the UDP port. */
#include "daemon/state.h"

bool ls_daemon_read_certificate(const ls_settings *settings, ls_certificate **certificate,
                                ls_error *error)
{
    if (!settings->websocket.on || !settings->websocket_cert)
        return true;
    *certificate = ls_certificate_read(settings->websocket_cert, settings->websocket_key, error);
    return *certificate || LS_FAIL(error, "--websocket-cert and --websocket-key: %s", error->text);
}

static void wake(void *daemon)
{
    ls_daemon_wake(daemon);
}

bool ls_daemon_open_websockets(ls_daemon *daemon, ls_transport *transport, uint32_t *connections,
                               ls_error *error)
{
    const ls_settings *settings = daemon->settings;
    if (!settings->websocket.on)
        return true;
    ls_websocket_link_config config = {
        .address = settings->websocket.address,
        .proxied = settings->websocket_proxy,
        .identity = &daemon->identity,
        .capacity = *connections,
        .beside = *transport,
        .first = *connections,
        .now_us = ls_now_us,
        .heard = wake,
        .context = daemon,
    };
    if (!ls_daemon_read_certificate(settings, &config.certificate, error))
        return false;
    daemon->websockets = ls_websocket_link_listen(daemon->loop, &config, error);
    ls_certificate_release(config.certificate);
    if (!daemon->websockets)
        return LS_FAIL(error, "--websocket: %s", error->text);
    *transport = ls_websocket_link_transport(daemon->websockets);
    *connections += config.capacity;
    return true;
}
