/* What each opcode of the base transport header means, and which headers follow it. */
#ifndef NET_CAPTURE_OPCODES_H
#define NET_CAPTURE_OPCODES_H

#include <stdbool.h>
#include <stdint.h>

enum service {
    SERVICE_UNKNOWN,
    SERVICE_RC,
    SERVICE_UC,
    SERVICE_UD,
    SERVICE_XRC,
};

enum roce_action {
    ACTION_UNKNOWN,

    /* Requests, which use up their sender's packet numbers. */
    ACTION_SEND,
    ACTION_WRITE,
    ACTION_READ,
    ACTION_ATOMIC,
    ACTION_FLUSH,

    /* Answers. Only the syndrome tells a NAK from an ACK. */
    ACTION_READ_RESPONSE,
    ACTION_ACK,
    ACTION_NAK,
    ACTION_CNP,
};

struct opcode_meaning {
    const char *name;
    enum service service;
    enum roce_action action;
    bool is_first; /* packet of its message */
    bool is_last;
    bool has_target;
    uint32_t target_offset; /* of the RETH, from the end of the BTH */
    uint32_t header_bytes;  /* between the BTH and the payload */
};

struct opcode_meaning opcode_meaning(uint8_t opcode);

/* "RC" and so on. */
const char *service_name(enum service service);

static inline bool action_is_answer(enum roce_action action)
{
    return action >= ACTION_READ_RESPONSE;
}

#endif
