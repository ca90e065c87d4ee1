/* What a browser sends: a byte stream, in pieces, on a real connection to a listener of its own. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "link/records.h"
#include "net/websocket_client.h"
#include "net/websocket_link.h"
#include "support/test.h"

typedef struct rig {
    uv_loop_t loop;
    ls_websocket_link *link;
    int client;
    bool connected;
    ls_records records;
    ls_buffer out;
    uint8_t answer[2048];
} rig;

static void on_connected(void *context, uint32_t connection, const ls_remote *remote,
                         uint64_t now_us)
{
    (void)connection, (void)remote, (void)now_us;
    ((rig *)context)->connected = true;
}

static void echo(void *context, uint32_t connection, const ls_message *message, uint64_t now_us)
{
    (void)now_us;
    rig *self = context;
    ls_transport transport = ls_websocket_link_transport(self->link);
    ck_assert(self->connected && message->channel < LS_CHANNELS);
    transport.send(transport.context, connection, message->channel, message->bytes);
    self->connected = message->bytes.size != 13;
    if (!self->connected)
        transport.disconnect(transport.context, connection);
}

static void on_disconnected(void *context, uint32_t connection, const char *refusal,
                            uint64_t now_us)
{
    (void)connection, (void)refusal, (void)now_us;
    ck_assert(((rig *)context)->connected);
    ((rig *)context)->connected = false;
}

static uint64_t now_us(void)
{
    return 1;
}

static void ignore(void *context)
{
    (void)context;
}

/* Sends what waits, and gives what has come. */
static ls_reader exchange(rig *self, bool awaited)
{
    send(self->client, self->out.data, self->out.size, MSG_DONTWAIT);
    ls_buffer_clear(&self->out);
    ssize_t size;
    do {
        for (int turn = 0; turn < 3; turn++)
            uv_run(&self->loop, UV_RUN_NOWAIT);
        size = recv(self->client, self->answer, sizeof self->answer, MSG_DONTWAIT);
    } while (awaited && size < 0);
    return ls_reader_of((ls_bytes){self->answer, size > 0 ? size : 0});
}

static void shake_hands(rig *self)
{
    ls_records_dial(&self->records, &(ls_credentials){ls_identity_random()},
                    (ls_sink){write_binary_frame, &self->out});
    ls_reader in = exchange(self, true);
    ls_bytes answer;
    read_frame(&in, &answer);
    ck_assert_int_eq(ls_records_take(&self->records, answer, &(ls_received){0}),
                     LS_RECEIVED_CONNECTED);
}

static void open_rig(rig *self)
{
    ls_identity identity = ls_identity_random();
    ls_websocket_link_config config = {.address = {ls_ipv4(127, 0, 0, 1)},
                                       .identity = &identity,
                                       .capacity = 1,
                                       .now_us = now_us,
                                       .heard = ignore};
    ls_error error;
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&self->loop);
    self->link = ls_websocket_link_listen(&self->loop, &config, &error);
    ck_assert_msg(self->link, "%s", error.text);
    ls_websocket_link_start(self->link,
                            &(ls_transport_events){on_connected, echo, on_disconnected, self});
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", ls_websocket_link_status_of(self->link).address.port, &address);
    self->client = socket(AF_INET, SOCK_STREAM, 0);
    /* A reset leaves no port waiting, of which a fuzzer would soon use them all. */
    setsockopt(self->client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    ck_assert(connect(self->client, (struct sockaddr *)&address, sizeof address) == 0 ||
              errno == EINTR);
}

/* The first byte says how far a good client gets first. Each piece is then sent as it is, in a
 * frame, or sealed. */
void fuzz_websocket(ls_reader in)
{
    rig self = {0};
    open_rig(&self);
    uint8_t stage = ls_read_u8(&in) % 4;
    if (stage >= 1)
        ls_print(&self.out, UPGRADE_REQUEST "%s", stage >= 2 ? "\r\n" : "");
    exchange(&self, stage >= 2);
    if (stage == 3)
        shake_hands(&self);
    while (in.left > 0) {
        uint8_t wrapping = ls_read_u8(&in) % 3, head = ls_read_u8(&in);
        ls_bytes piece = fuzz_piece(&in);
        if (wrapping == 2 && stage == 3)
            ls_records_send(&self.records, head, piece);
        else if (wrapping == 1)
            write_frame(&self.out, head, piece);
        else
            ls_write(&self.out, piece.data, piece.size);
        exchange(&self, false);
    }
    close(self.client);
    ls_websocket_link_close(self.link);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    ls_websocket_link_free(self.link);
    ls_buffer_free(&self.out);
    ck_assert_int_eq(uv_loop_close(&self.loop), 0);
}
