#include "net/capture/opcodes.h"

#include "net/roce.h"

enum {
    OPERATION_BITS = 5, /* the three above them name the service */
    OPERATIONS = 1 << OPERATION_BITS,
    OPCODE_SEND_ONLY_IMMEDIATE = 0x05,

    IMMEDIATE_BYTES = 4,
    INVALIDATE_BYTES = 4,
    ATOMIC_BYTES = 28,
    ATOMIC_ACK_BYTES = 8,
    FLUSH_BYTES = 4,
    DATAGRAM_BYTES = 8,
    XRC_BYTES = 4,
};

enum {
    MIDDLE = 0,
    FIRST = 1,
    LAST = 2,
    ONLY = FIRST | LAST,
};

static const struct operation {
    const char *name;
    enum roce_action action;
    uint32_t place;
    uint32_t header_bytes;
} operations[OPERATIONS] = {
    [0x00] = {"SEND first", ACTION_SEND, FIRST, 0},
    [0x01] = {"SEND middle", ACTION_SEND, MIDDLE, 0},
    [0x02] = {"SEND last", ACTION_SEND, LAST, 0},
    [0x03] = {"SEND last with immediate", ACTION_SEND, LAST, IMMEDIATE_BYTES},
    [0x04] = {"SEND only", ACTION_SEND, ONLY, 0},
    [0x05] = {"SEND only with immediate", ACTION_SEND, ONLY, IMMEDIATE_BYTES},
    [0x06] = {"WRITE first", ACTION_WRITE, FIRST, RETH_BYTES},
    [0x07] = {"WRITE middle", ACTION_WRITE, MIDDLE, 0},
    [0x08] = {"WRITE last", ACTION_WRITE, LAST, 0},
    [0x09] = {"WRITE last with immediate", ACTION_WRITE, LAST, IMMEDIATE_BYTES},
    [0x0A] = {"WRITE only", ACTION_WRITE, ONLY, RETH_BYTES},
    [0x0B] = {"WRITE only with immediate", ACTION_WRITE, ONLY, RETH_BYTES + IMMEDIATE_BYTES},
    [0x0C] = {"READ request", ACTION_READ, ONLY, RETH_BYTES},
    [0x0D] = {"READ response first", ACTION_READ_RESPONSE, FIRST, AETH_BYTES},
    [0x0E] = {"READ response middle", ACTION_READ_RESPONSE, MIDDLE, 0},
    [0x0F] = {"READ response last", ACTION_READ_RESPONSE, LAST, AETH_BYTES},
    [0x10] = {"READ response only", ACTION_READ_RESPONSE, ONLY, AETH_BYTES},
    [0x11] = {"ACK", ACTION_ACK, ONLY, AETH_BYTES},
    [0x12] = {"atomic ACK", ACTION_ACK, ONLY, AETH_BYTES + ATOMIC_ACK_BYTES},
    [0x13] = {"compare and swap", ACTION_ATOMIC, ONLY, ATOMIC_BYTES},
    [0x14] = {"fetch and add", ACTION_ATOMIC, ONLY, ATOMIC_BYTES},
    [0x16] = {"SEND last with invalidate", ACTION_SEND, LAST, INVALIDATE_BYTES},
    [0x17] = {"SEND only with invalidate", ACTION_SEND, ONLY, INVALIDATE_BYTES},
    [0x1C] = {"FLUSH", ACTION_FLUSH, ONLY, FLUSH_BYTES + RETH_BYTES},
    [0x1D] = {"atomic WRITE", ACTION_ATOMIC, ONLY, RETH_BYTES},
};

/* SERVICE_UNKNOWN if the service that the opcode names has no such operation. */
static enum service service_of(uint8_t opcode)
{
    const uint32_t operation = opcode % OPERATIONS;
    const enum roce_action action = operations[operation].action;

    if (action == ACTION_UNKNOWN) {
        return SERVICE_UNKNOWN;
    }
    switch (opcode >> OPERATION_BITS) {
    case 0:
        return SERVICE_RC;
    case 1:
        return action == ACTION_SEND || action == ACTION_WRITE ? SERVICE_UC : SERVICE_UNKNOWN;
    case 3:
        return operation == OPCODE_SEND_ONLY || operation == OPCODE_SEND_ONLY_IMMEDIATE
                   ? SERVICE_UD
                   : SERVICE_UNKNOWN;
    case 5:
        return SERVICE_XRC;
    default:
        return SERVICE_UNKNOWN;
    }
}

/* The service's own header comes before the operation's. */
static uint32_t service_header_bytes(enum service service, enum roce_action action)
{
    if (service == SERVICE_UD) {
        return DATAGRAM_BYTES;
    }
    return service == SERVICE_XRC && !action_is_answer(action) ? XRC_BYTES : 0;
}

struct opcode_meaning opcode_meaning(uint8_t opcode)
{
    const struct operation *const operation = &operations[opcode % OPERATIONS];
    const enum service service = service_of(opcode);

    if (opcode == OPCODE_CNP) {
        return (struct opcode_meaning){.name = "CNP", .action = ACTION_CNP};
    }
    if (service == SERVICE_UNKNOWN) {
        return (struct opcode_meaning){.name = "unknown opcode"};
    }
    const uint32_t service_bytes = service_header_bytes(service, operation->action);
    const bool is_first = operation->place & FIRST;

    return (struct opcode_meaning){
        .name = operation->name,
        .service = service,
        .action = operation->action,
        .is_first = is_first,
        .is_last = operation->place & LAST,
        .has_target =
            is_first && (operation->action == ACTION_WRITE || operation->action == ACTION_READ),
        .target_offset = service_bytes,
        .header_bytes = service_bytes + operation->header_bytes,
    };
}

const char *service_name(enum service service)
{
    static const char *const names[] = {"unknown", "RC", "UC", "UD", "XRC"};

    return names[service];
}
