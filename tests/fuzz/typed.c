/* What an operator sends: RCON packets and console lines. */
#include <cjson/cJSON.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "command/words.h"
#include "design/sandbox.h"
#include "fuzz/fuzz.h"
#include "net/rcon.h"
#include "support/test.h"

static bool admit(void *context, ls_bytes password)
{
    (void)context;
    return ls_bytes_equal(password, ls_bytes_of_text("p"));
}

/* Long enough to be paged. */
static void answer_at_length(void *context, void *session, ls_rcon_request *request)
{
    (void)context, (void)session;
    ls_buffer text = {0};
    for (int i = 0; i < 300; i++)
        ls_print(&text, "%s%s", request->line, request->line[0] % 2 ? "\n" : "");
    ls_rcon_answer(request, ls_buffer_bytes(&text));
    ls_buffer_free(&text);
}

/* A byte stream, in pieces, on a real connection to a server of its own. */
void fuzz_rcon(ls_reader in)
{
    static const uint8_t login[] = {11, 0, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0, 'p', 0, 0};
    uv_loop_t loop;
    ls_error error;
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&loop);
    ls_rcon *rcon =
        ls_rcon_start(&loop, &(ls_rcon_config){"127.0.0.1", 0, admit, 8, answer_at_length}, &error);
    ck_assert_msg(rcon, "%s", error.text);
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", ls_rcon_port(rcon), &address);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    /* A reset leaves no port waiting, of which a fuzzer would soon use them all. */
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    /* libFuzzer's timer may interrupt the call, which leaves the connection to complete by itself.
     */
    ck_assert_msg(connect(client, (struct sockaddr *)&address, sizeof address) == 0 ||
                      errno == EINTR,
                  "%s", strerror(errno));

    if (ls_read_u8(&in) % 4 != 0)
        send(client, login, sizeof login, 0);
    while (in.left > 0) {
        ls_bytes piece = fuzz_piece(&in);
        uint8_t answer[2 * LS_RCON_MAX_PACKET];
        send(client, piece.data, piece.size, MSG_DONTWAIT);
        for (int turn = 0; turn < 3; turn++)
            uv_run(&loop, UV_RUN_NOWAIT);
        recv(client, answer, sizeof answer, MSG_DONTWAIT);
    }
    close(client);
    ls_rcon_close(rcon);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
}

/* Lines for a sandbox. Each answer must be JSON, and none may run for long. */
void fuzz_console(ls_reader in)
{
    ls_match *match = fuzz_match(fuzz_shipped(), ls_read_u8(&in));
    ck_assert_ptr_nonnull(match);
    ls_sandbox *sandbox = ls_sandbox_create(match);
    ls_answer answer = {0};
    while (in.left > 0) {
        const uint8_t *end = memchr(in.at, '\n', in.left);
        ls_bytes line = ls_read_bytes(&in, end ? (size_t)(end - in.at) + 1 : in.left);
        ls_typed words;
        ls_error error;
        if (ls_typed_split(line, &words, &error) && words.count == 2 &&
            ls_typed_spells(&words, "step") && strlen(words.words[1]) > 2)
            continue;
        ls_sandbox_run(sandbox, line, &answer);
        cJSON *json = cJSON_Parse(ls_buffer_text(&answer.json));
        ck_assert(json || answer.blank);
        cJSON_Delete(json);
    }
    ls_answer_free(&answer);
    ls_sandbox_destroy(sandbox);
}
