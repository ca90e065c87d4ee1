#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for recvmmsg and in6_pktinfo */

#include <enet/enet.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "link/socket.h"
#include "link/system.h"

typedef struct envelope {
    ls_sockaddr address;
#ifdef __linux__
    struct iovec vector;
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
#endif
    uint8_t data[LS_MAX_DATAGRAM + 1];
} envelope;

typedef struct udp {
    ls_socket socket;
    ENetSocket descriptor;
    int family;
    uint32_t batch, written;
    /* Each is `batch` to read into, and then `batch` to write from. */
    envelope *envelopes;
    struct mmsghdr *messages;
} udp;

#ifdef __linux__

static void prepare(udp *self)
{
    self->envelopes = ls_alloc(2 * self->batch, sizeof *self->envelopes);
    self->messages = ls_alloc(2 * self->batch, sizeof *self->messages);
    for (uint32_t i = 0; i < 2 * self->batch; i++) {
        envelope *item = &self->envelopes[i];
        item->vector = (struct iovec){item->data, sizeof item->data};
        self->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &item->address,
            .msg_namelen = sizeof item->address,
            .msg_iov = &item->vector,
            .msg_iovlen = 1,
            .msg_control = item->control,
            .msg_controllen = sizeof item->control,
        };
    }
    if (ls_address_is_wildcard(self->socket.address))
        setsockopt(self->descriptor, self->family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6,
                   self->family == AF_INET ? IP_PKTINFO : IPV6_RECVPKTINFO, &(int){1}, sizeof(int));
}

static ls_ip read_local_address(const udp *self, const struct msghdr *message)
{
    ls_ip local = {0};
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (control && self->family == AF_INET) {
        local = ls_ipv4(0, 0, 0, 0);
        memcpy(local.bytes + 12, CMSG_DATA(control) + offsetof(struct in_pktinfo, ipi_spec_dst), 4);
    } else if (control) {
        memcpy(local.bytes, CMSG_DATA(control) + offsetof(struct in6_pktinfo, ipi6_addr), 16);
    }
    return local;
}

static void write_local_address(const udp *self, ls_ip local, struct msghdr *message)
{
    message->msg_controllen = 0;
    if (memcmp(&local, &(ls_ip){0}, sizeof local) == 0)
        return;
    struct in_pktinfo v4 = {0};
    struct in6_pktinfo v6 = {0};
    memcpy(&v4.ipi_spec_dst, local.bytes + 12, 4);
    memcpy(&v6.ipi6_addr, local.bytes, 16);
    bool is_v4 = self->family == AF_INET;
    size_t size = is_v4 ? sizeof v4 : sizeof v6;
    struct cmsghdr *control = message->msg_control;
    *control = (struct cmsghdr){.cmsg_len = CMSG_LEN(size),
                                .cmsg_level = is_v4 ? IPPROTO_IP : IPPROTO_IPV6,
                                .cmsg_type = is_v4 ? IP_PKTINFO : IPV6_PKTINFO};
    memcpy(CMSG_DATA(control), is_v4 ? (void *)&v4 : (void *)&v6, size);
    message->msg_controllen = CMSG_SPACE(size);
}

static void udp_receive(ls_socket *socket, uint64_t now_us, uint32_t limit,
                        ls_datagram_handler *handler, void *context)
{
    (void)now_us;
    udp *self = LS_OWNER(socket, udp, socket);
    for (uint32_t read = 0; read < limit; read += self->batch) {
        int count = recvmmsg(self->descriptor, self->messages, self->batch, 0, NULL);
        ls_bytes datagrams[LS_MAX_BATCH];
        for (int i = 0; i < count; i++)
            datagrams[i] = (ls_bytes){self->envelopes[i].data, self->messages[i].msg_len};
        if (socket->preview && count > 1)
            socket->preview(context, datagrams, (uint32_t)count);
        for (int i = 0; i < count; i++) {
            envelope *item = &self->envelopes[i];
            struct msghdr *message = &self->messages[i].msg_hdr;
            ls_udp_path path = {ls_address_of_sockaddr(&item->address),
                                read_local_address(self, message)};
            message->msg_controllen = sizeof item->control;
            handler(context, &path, datagrams[i]);
        }
        if (count < (int)self->batch)
            return;
    }
}

static void udp_flush(ls_socket *socket, uint64_t now_us)
{
    (void)now_us;
    udp *self = LS_OWNER(socket, udp, socket);
    for (uint32_t done = 0; done < self->written;) {
        int count = sendmmsg(self->descriptor, &self->messages[self->batch + done],
                             self->written - done, 0);
        /* A datagram that cannot leave holds up no other. */
        socket->send_errors += count <= 0;
        done += (uint32_t)LS_MAX(count, 1);
    }
    self->written = 0;
}

static void udp_send(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram)
{
    udp *self = LS_OWNER(socket, udp, socket);
    uint32_t at = self->batch + self->written++;
    envelope *item = &self->envelopes[at];
    struct msghdr *message = &self->messages[at].msg_hdr;
    memcpy(item->data, datagram.data, datagram.size);
    item->vector.iov_len = datagram.size;
    message->msg_namelen = ls_sockaddr_of(&path->remote, self->family, &item->address);
    write_local_address(self, path->local, message);
    if (self->written == self->batch)
        udp_flush(socket, 0);
}

#else /* Only clients run here, so one datagram at a time will do. */

static void prepare(udp *self)
{
    self->envelopes = ls_alloc(1, sizeof *self->envelopes);
}

static void udp_receive(ls_socket *socket, uint64_t now_us, uint32_t limit,
                        ls_datagram_handler *handler, void *context)
{
    (void)now_us;
    udp *self = LS_OWNER(socket, udp, socket);
    envelope *item = self->envelopes;
    for (uint32_t read = 0; read < limit; read++) {
        socklen_t size = sizeof item->address;
        int count = (int)recvfrom(self->descriptor, (char *)item->data, sizeof item->data, 0,
                                  &item->address.any, &size);
#ifdef _WIN32
        /* These are about one datagram, and others may wait behind it. */
        if (count < 0 && (WSAGetLastError() == WSAECONNRESET || WSAGetLastError() == WSAEMSGSIZE))
            continue;
#endif
        if (count < 0)
            return;
        handler(context, &(ls_udp_path){ls_address_of_sockaddr(&item->address)},
                (ls_bytes){item->data, (size_t)count});
    }
}

static void udp_flush(ls_socket *socket, uint64_t now_us)
{
    (void)socket, (void)now_us;
}

static void udp_send(ls_socket *socket, const ls_udp_path *path, ls_bytes datagram)
{
    udp *self = LS_OWNER(socket, udp, socket);
    ls_sockaddr to;
    socklen_t size = ls_sockaddr_of(&path->remote, self->family, &to);
    socket->send_errors += sendto(self->descriptor, (const char *)datagram.data, (int)datagram.size,
                                  0, &to.any, size) < 0;
}

#endif

static void udp_close(ls_socket *socket)
{
    udp *self = LS_OWNER(socket, udp, socket);
    udp_flush(socket, 0);
    enet_socket_destroy(self->descriptor);
    enet_deinitialize();
    free(self->envelopes);
    free(self->messages);
    free(self);
}

static bool bind_to(udp *self, ls_address address)
{
    self->descriptor = socket(self->family, SOCK_DGRAM, 0);
    if (self->descriptor == ENET_SOCKET_NULL)
        return false;
    ls_close_on_exec((intptr_t)self->descriptor);
    enet_socket_set_option(self->descriptor, ENET_SOCKOPT_NONBLOCK, 1);
    if (self->family == AF_INET6)
        setsockopt(self->descriptor, IPPROTO_IPV6, IPV6_V6ONLY, (const char *)&(int){0},
                   sizeof(int));
    ls_sockaddr local;
    socklen_t size = ls_sockaddr_of(&address, self->family, &local);
    if (bind(self->descriptor, &local.any, size) != 0 ||
        getsockname(self->descriptor, &local.any, &size) != 0)
        return false;
    self->socket.descriptor = (intptr_t)self->descriptor;
    self->socket.address = ls_address_of_sockaddr(&local);
    return true;
}

ls_socket *ls_udp_open(ls_address address, uint32_t batch, ls_error *error)
{
    if (enet_initialize() != 0) {
        ls_error_set(error, "cannot start the system's networking");
        return NULL;
    }
    udp *self = ls_alloc(1, sizeof *self);
    self->socket = (ls_socket){udp_receive, udp_send, udp_flush, udp_close, .due_us = UINT64_MAX};
    self->family = ls_address_is_ipv4(address) ? AF_INET : AF_INET6;
    self->batch = batch;
    if (!bind_to(self, address)) {
        const char *why = strerror(errno);
        ls_error_set(error, "cannot open UDP %s: %s", ls_address_text(address).text, why);
        udp_close(&self->socket);
        return NULL;
    }
    prepare(self);
    return &self->socket;
}

int ls_udp_grow_buffers(ls_socket *socket, int bytes)
{
    udp *self = LS_OWNER(socket, udp, socket);
    enet_socket_set_option(self->descriptor, ENET_SOCKOPT_RCVBUF, bytes);
    enet_socket_set_option(self->descriptor, ENET_SOCKOPT_SNDBUF, bytes);
    int granted = 0;
    getsockopt(self->descriptor, SOL_SOCKET, SO_RCVBUF, (char *)&granted,
               &(socklen_t){sizeof granted});
#ifdef __linux__
    granted /= 2; /* it reports its own bookkeeping too */
#endif
    return granted;
}
