/*
 * What a local program and `cclosim serve` or `exec` say to each other over a UNIX socket. Each
 * request is one packet, and all but the posted ones get one reply. Data passes in memory that both
 * have mapped. Both ends come from one release, so this may change with LINK_VERSION.
 */
#ifndef HOST_LINK_PROTOCOL_H
#define HOST_LINK_PROTOCOL_H

#include <sys/socket.h>
#include <sys/un.h>

#include "host/device.h"

enum {
    LINK_VERSION = 1,
    LINK_WINDOW_BYTES = 1024 * 1024,
};

#define LINK_EVERY_RANK UINT32_MAX

/* "Posted" ones have no reply: the server drops a client that gets them wrong. */
enum link_kind {
    LINK_ATTACH,    /* to rank `index` of a world of `value`, or 0 for all; brings the window */
    LINK_REPROGRAM, /* rank `index`, or LINK_EVERY_RANK. The rest come after LINK_ATTACH */

    LINK_READ_WORD,    /* at `address` */
    LINK_WRITE_WORD,   /* posted */
    LINK_ALLOCATE,     /* `bytes` at `address`, on pages that take `value` bytes */
    LINK_RELEASE,      /* posted */
    LINK_WRITE_MEMORY, /* from the window */
    LINK_READ_MEMORY,  /* to the window */
    LINK_START,        /* `words` on controller `index`; posted */
    LINK_WAIT,         /* for a call to end, for at most `value` ns or DEADLINE_NEVER */
    LINK_MEET,         /* likewise, for all ranks of the world */

    /* A card as Coyote shows it. */
    LINK_READ_REGISTER,  /* of the first controller */
    LINK_WRITE_REGISTER, /* posted */
    LINK_SHARE,          /* brings memory that is the host's copy of `bytes` at `address` */
    LINK_UNSHARE,        /* posted */
    LINK_OFFLOAD,        /* copies shared memory to the card's */
    LINK_SYNC,           /* and back */
    LINK_CLAIM_IP,       /* `value` is this card's address */
    LINK_FIND_IP,        /* gives the card that has `value` */
    LINK_COUNT,          /* gives counter `index` */
    LINK_KIND_COUNT,
};

/* Since the card was programmed. */
enum link_counter {
    COUNTER_HOST_READS,
    COUNTER_HOST_WRITES,
    COUNTER_CARD_READS,
    COUNTER_CARD_WRITES,
    COUNTER_OFFLOADS,
    COUNTER_SYNCS,
    COUNTER_COUNT,
};

struct link_request {
    uint32_t version;
    uint32_t kind;
    uint32_t index;
    uint32_t in_host;
    uint64_t address;
    uint64_t bytes;
    uint64_t value;
    struct call_words words;
};

/* A refusal has the same form in every version, so that it can tell of a mismatch. */
struct link_reply {
    uint32_t status; /* an enum cclo_status */
    struct error cause;
    uint64_t value; /* for LINK_ATTACH, the world's ranks */

    uint32_t exchange_bytes; /* these two for LINK_ATTACH */
    uint32_t slots;

    uint32_t has_ended; /* the rest for LINK_WAIT */
    uint32_t slot;
    uint32_t return_code;
    struct cclo_timing timing;
};

/* An abstract address, which leaves no file behind. Each user has names of their own. */
struct link_address {
    struct sockaddr_un socket;
    socklen_t length;
};

bool link_address_of(const char *service, const char *name, struct link_address *address,
                     struct error *error);

/* Anyone can connect to an abstract address, or take it first, so both ends ask this. */
bool link_is_own_user(int connection);

/* Sends a packet, with a descriptor unless that is -1. */
bool link_send(int connection, const void *packet, size_t bytes, int descriptor, int flags);

enum {
    LINK_LOST_DESCRIPTOR = -2 /* one was sent, and this process has no room for it */
};

/* Returns as recv does. `*descriptor` is negative unless one came, which the caller then closes. */
ssize_t link_receive(int connection, void *packet, size_t bytes, int *descriptor, int flags);

#endif
