#include "host/link/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Room for one descriptor. The kernel closes any others. */
union rights {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool link_address_of(const char *service, const char *name, struct link_address *address,
                     struct error *error)
{
    const size_t room = sizeof address->socket.sun_path - 1;

    *address = (struct link_address){.socket.sun_family = AF_UNIX};
    const int length =
        snprintf(address->socket.sun_path + 1, room, "%s-%u-%s", service, geteuid(), name);

    address->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return (size_t)length < room || FAIL(error, "the name '%.40s...' is too long", name);
}

bool link_is_own_user(int connection)
{
    struct ucred peer;
    socklen_t length = sizeof peer;

    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           peer.uid == geteuid();
}

bool link_send(int connection, const void *packet, size_t bytes, int descriptor, int flags)
{
    struct iovec part = {(void *)packet, bytes};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    union rights rights = {.bytes = {0}};
    ssize_t sent = 0;

    if (descriptor >= 0) {
        rights.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&rights.header), &descriptor, sizeof descriptor);
        message.msg_control = &rights;
        message.msg_controllen = sizeof rights;
    }
    do {
        sent = sendmsg(connection, &message, flags | MSG_NOSIGNAL);
    } while (sent < 0 && errno == EINTR);
    return sent == (ssize_t)bytes;
}

ssize_t link_receive(int connection, void *packet, size_t bytes, int *descriptor, int flags)
{
    struct iovec part = {packet, bytes};
    union rights rights = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t received = 0;

    do {
        received = recvmsg(connection, &message, flags | MSG_CMSG_CLOEXEC);
    } while (received < 0 && errno == EINTR);
    *descriptor = received >= 0 && message.msg_flags & MSG_CTRUNC ? LINK_LOST_DESCRIPTOR : -1;
    if (received >= 0 && rights.header.cmsg_type == SCM_RIGHTS &&
        rights.header.cmsg_len == CMSG_LEN(sizeof(int))) {
        memcpy(descriptor, CMSG_DATA(&rights.header), sizeof *descriptor);
    }
    return received;
}
