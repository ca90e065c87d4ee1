/* A studio's result URL: prints its port, and then each body that is posted to it, one a line. */
#include <signal.h>
#include <stdio.h>

#include "net/http_server.h"

static void receive(void *context, ls_http_request *request)
{
    (void)context;
    printf("%s\n", (const char *)request->body.data);
    fflush(stdout);
    ls_http_answer(request, 204, NULL, (ls_bytes){0});
}

int main(void)
{
    ls_error error;
    signal(SIGPIPE, SIG_IGN);
    ls_http_config config = {.host = "127.0.0.1", .handle = receive};
    ls_http_server *server = ls_http_server_start(uv_default_loop(), &config, &error);
    if (!server)
        return LS_EXIT_FAILED;
    printf("%u\n", ls_http_server_port(server));
    fflush(stdout);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
