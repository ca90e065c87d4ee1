#include "admin/admin.h"

#include "admin/metrics.h"
#include "admin/terminal.h"
#include "base/memory.h"
#include "log/log.h"
#include "net/rcon.h"

struct ls_admin {
    ls_api api;
    const ls_deliverer *delivery;
    const ls_settings *settings;
    ls_http_server *http;
    ls_certificate *next_certificate; /* read by a reload that has yet to finish */
    ls_rcon *rcon;
    ls_token rcon_password;
    ls_terminal terminal;
};

static void write_metrics(const ls_api *api, ls_buffer *text)
{
    const ls_admin *admin = LS_OWNER(api, ls_admin, api);
    ls_admin_totals totals = {
        .token_refusals = api->refusals,
        .http_refusals = ls_http_server_refusals(admin->http),
        .rcon_refusals = admin->rcon ? ls_rcon_refusals(admin->rcon) : 0,
        .results = ls_delivery_totals_of(admin->delivery),
    };
    ls_metrics_write(text, api->daemon, &totals);
}

/* Leaves `*certificate` alone if there is to be no TLS. */
static bool read_certificate(const ls_settings *settings, ls_certificate **certificate,
                             ls_error *error)
{
    if (!settings->http.on || !settings->http_cert)
        return true;
    *certificate = ls_certificate_read(settings->http_cert, settings->http_key, error);
    return *certificate || LS_FAIL(error, "--http-cert and --http-key: %s", error->text);
}

bool ls_admin_prepare_reload(ls_admin *admin, ls_error *error)
{
    return read_certificate(admin->settings, &admin->next_certificate, error);
}

void ls_admin_finish_reload(ls_admin *admin, bool apply)
{
    if (apply && admin->http && admin->next_certificate)
        ls_http_server_set_certificate(admin->http, admin->next_certificate);
    ls_certificate_release(admin->next_certificate);
    admin->next_certificate = NULL;
}

static bool open_http(ls_admin *admin, uv_loop_t *loop, ls_error *error)
{
    const ls_folder *folder = ls_daemon_folder(admin->api.daemon);
    const ls_endpoint *http = &admin->settings->http;
    if (!http->on)
        return true;
    if (!ls_token_load(&admin->api.admin_token, "LOCKSTEP_ADMIN_TOKEN",
                       ls_folder_file(folder, "admin.token").text, true, error) ||
        !ls_token_load(&admin->api.backend_token, "LOCKSTEP_BACKEND_TOKEN",
                       ls_folder_file(folder, "backend.token").text, false, error))
        return false;
    ls_address_name host = ls_address_host_text(http->address);
    ls_http_config config = {host.text, http->address.port, NULL, ls_api_handle, &admin->api};
    if (!read_certificate(admin->settings, &config.certificate, error))
        return false;
    admin->http = ls_http_server_start(loop, &config, error);
    ls_certificate_release(config.certificate);
    return admin->http || LS_FAIL(error, "--http: %s", error->text);
}

static bool admit_to_rcon(void *context, ls_bytes password)
{
    const ls_admin *admin = context;
    return ls_token_matches(&admin->rcon_password, password);
}

static void answer_over_rcon(void *request, const ls_answer *answer)
{
    ls_buffer text = {0};
    ls_answer_print(answer, &text);
    ls_rcon_answer(request, ls_buffer_bytes(&text));
    ls_buffer_free(&text);
}

static void run_for_rcon(void *context, void *session, ls_rcon_request *request)
{
    const ls_admin *admin = context;
    const ls_command_source source = {"rcon", request->source, session, answer_over_rcon, request};
    ls_admin_run(admin->api.daemon, &source, ls_bytes_of_text(request->line));
}

static bool open_rcon(ls_admin *admin, uv_loop_t *loop, ls_error *error)
{
    const ls_folder *folder = ls_daemon_folder(admin->api.daemon);
    const ls_endpoint *rcon = &admin->settings->rcon;
    if (!rcon->on)
        return true;
    if (!ls_token_load(&admin->rcon_password, "LOCKSTEP_RCON_PASSWORD",
                       ls_folder_file(folder, "rcon.password").text, true, error))
        return false;
    ls_address_name host = ls_address_host_text(rcon->address);
    ls_rcon_config config = {
        .host = host.text,
        .port = rcon->address.port,
        .session_size = sizeof(ls_selection),
        .admit = admit_to_rcon,
        .run = run_for_rcon,
        .context = admin,
    };
    admin->rcon = ls_rcon_start(loop, &config, error);
    return admin->rcon || LS_FAIL(error, "--rcon: %s", error->text);
}

static ls_address_name bound_name(const ls_endpoint *endpoint, uint16_t port)
{
    return endpoint->on ? ls_address_text(
                              (ls_address){endpoint->address.host, port, endpoint->address.scope})
                        : (ls_address_name){"off"};
}

static void log_listening(const ls_admin *admin)
{
    const ls_folder *folder = ls_daemon_folder(admin->api.daemon);
    ls_daemon_status status = ls_daemon_status_of(admin->api.daemon);
    ls_address_name udp = ls_address_text(status.bound);
    ls_address_name http =
        bound_name(&admin->settings->http, admin->http ? ls_http_server_port(admin->http) : 0);
    ls_address_name rcon =
        bound_name(&admin->settings->rcon, admin->rcon ? ls_rcon_port(admin->rcon) : 0);
    ls_address_name websocket =
        bound_name(&admin->settings->websocket, status.websockets.address.port);
    bool tls = admin->http && admin->settings->http_cert;
    bool guests = ls_settings_admit_guests(admin->settings);
    ls_buffer *fields = ls_log_fields();
    ls_json_string(fields, "udp", udp.text);
    ls_json_string(fields, "websocket", websocket.text);
    ls_json_string(fields, "http", http.text);
    ls_json_bool(fields, "tls", tls);
    ls_json_string(fields, "rcon", rcon.text);
    ls_json_bool(fields, "guests", guests);
    ls_json_string(fields, "data", folder->path);
    ls_json_string(fields, "server_key", status.server_key.text);
    ls_json_string(fields, "public_key", status.public_key.text);
    ls_log(LS_LOG_INFO, "listening",
           "listening on udp %s, %s %s, rcon %s, websocket %s; guests %s; data in %s", udp.text,
           tls ? "https" : "http", http.text, rcon.text, websocket.text, guests ? "on" : "off",
           folder->path);
}

bool ls_admin_open(ls_admin **admin, uv_loop_t *loop, const ls_admin_config *config,
                   ls_error *error)
{
    ls_admin *opened = ls_alloc(1, sizeof *opened);
    opened->api = (ls_api){config->daemon, config->more_routes, .write_metrics = write_metrics};
    opened->delivery = config->delivery;
    opened->settings = ls_daemon_settings(config->daemon);
    *admin = opened;
    if (!open_http(opened, loop, error) || !open_rcon(opened, loop, error))
        return false;
    ls_terminal_open(&opened->terminal, loop, config->daemon);
    log_listening(opened);
    return true;
}

void ls_admin_close(ls_admin *admin)
{
    if (!admin)
        return;
    ls_http_server_close(admin->http);
    admin->http = NULL;
    ls_rcon_close(admin->rcon);
    ls_terminal_close(&admin->terminal);
}

void ls_admin_free(ls_admin *admin)
{
    if (admin)
        ls_terminal_free(&admin->terminal);
    free(admin);
}
