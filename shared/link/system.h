/* The system's sockets, for the files that speak to them. */
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

#include "link/address.h"

typedef union ls_sockaddr {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ls_sockaddr;

/* For a socket of that family, which can be AF_INET only for an IPv4 address. Gives the size. */
socklen_t ls_sockaddr_of(const ls_address *address, int family, ls_sockaddr *out);
ls_address ls_address_of_sockaddr(const ls_sockaddr *from);

/* Keeps a socket from the programs that this one starts. */
static inline void ls_close_on_exec(intptr_t descriptor)
{
#ifdef _WIN32
    SetHandleInformation((HANDLE)descriptor, HANDLE_FLAG_INHERIT, 0);
#else
    fcntl((int)descriptor, F_SETFD, FD_CLOEXEC);
#endif
}
