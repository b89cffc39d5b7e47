#include "traces/event.h"

#include <assert.h>
#include <stddef.h>

#include "core/util.h"

const char *const status_names[] = {"ok", "wrong", "hang", "error", NULL};

const char *const monitor_names[] = {
    [MONITOR_BAD_REQUEST] = "bad-request",
    [MONITOR_SEQUENCE_GAP] = "sequence-gap",
    [MONITOR_SEQUENCE_DISAGREEMENT] = "sequence-disagreement",
    [MONITOR_LEFT_OVER] = "left-over",
    [MONITOR_STALE_REGISTER] = "stale-register",
    [MONITOR_UNWRITTEN_READ] = "unwritten-read",
    [MONITOR_STRAY_WRITE] = "stray-write",
    [MONITOR_CALL_MISMATCH] = "call-mismatch",
    [MONITOR_GAVE_UP] = "gave-up",
    [MONITOR_CORRUPTED] = "corrupted",
    [MONITOR_COUNT] = NULL,
};

/* Names the fields of a struct in event.h, in their order. */
#define NAME_FIELDS(type, ...)                                                                     \
    static const char *const type##_fields[] = {__VA_ARGS__};                                      \
    static_assert(ARRAY_LENGTH(type##_fields) * sizeof(uint64_t) == sizeof(struct trace_##type),   \
                  "every field has a name")

NAME_FIELDS(program, "run");
NAME_FIELDS(word, "offset", "value");
NAME_FIELDS(buffer, "host", "address", "bytes", "mapped_bytes");
NAME_FIELDS(memory, "host", "address", "bytes", "hash");
NAME_FIELDS(fill, "host", "address", "bytes", "type", "pattern", "seed", "start", "step");
NAME_FIELDS(call, "number", "controller", "operation", "count", "comm", "root", "function", "tag",
            "arith", "compression", "buffer_flags", "op0", "op1", "result", "skips_count",
            "count_register");
NAME_FIELDS(timing, "number", "ended");
NAME_FIELDS(loopback, "is_on");
NAME_FIELDS(hold, "since");
NAME_FIELDS(wrong, "host", "address", "element_bytes", "element", "count");
NAME_FIELDS(verdict, "status", "digest", "is_moving");
NAME_FIELDS(call_end, "number", "controller", "operation", "return_code", "cycles");
NAME_FIELDS(limits, "eager_bytes", "rendezvous_bytes", "rx_buffer_bytes", "lost_notifications");
NAME_FIELDS(move, "count", "op0", "op0_address", "op0_size", "op1", "op1_address", "op1_size",
            "result", "result_address", "result_size", "alu", "source", "target");
NAME_FIELDS(move_end, "status");
NAME_FIELDS(message, "type", "peer", "count", "tag", "sequence", "stream", "host", "address");
NAME_FIELDS(packet, "verb", "peer", "psn", "bytes", "attempt");
NAME_FIELDS(sequence, "offset", "peer", "is_outbound", "value", "buffer");
NAME_FIELDS(rx_fill, "buffer", "status", "tag", "length", "source", "sequence");
NAME_FIELDS(rx_status, "buffer", "status");
NAME_FIELDS(stream_out, "stream", "bytes", "hash");
NAME_FIELDS(finding, "monitor");
NAME_FIELDS(fabric, "mishap", "verb", "peer", "psn", "amount", "message");

#define FIELDS(type) .fields = type##_fields, .field_count = ARRAY_LENGTH(type##_fields)
#define REQUEST      .is_request = true

const struct trace_schema trace_schemas[TRACE_KIND_COUNT] = {
    [TRACE_PROGRAM] = {"program", "host", FIELDS(program), REQUEST},
    [TRACE_READ_WORD] = {"read-word", "register", FIELDS(word), REQUEST},
    [TRACE_WRITE_WORD] = {"write-word", "register", FIELDS(word), REQUEST},
    [TRACE_ALLOCATE] = {"allocate", "memory", FIELDS(buffer), REQUEST},
    [TRACE_RELEASE] = {"release", "memory", FIELDS(buffer), REQUEST},
    [TRACE_READ_MEMORY] = {"read-memory", "memory", FIELDS(memory), REQUEST},
    [TRACE_WRITE_MEMORY] = {"write-memory", "memory", FIELDS(memory), TRACE_BYTES, REQUEST},
    [TRACE_FILL] = {"fill", "memory", FIELDS(fill), REQUEST},
    [TRACE_CALL] = {"call", "call", FIELDS(call), REQUEST},
    [TRACE_TIMING] = {"timing", "host", FIELDS(timing), REQUEST},
    [TRACE_STREAM_IN] = {"stream-in", "stream", .data = TRACE_BYTES, REQUEST},
    [TRACE_LOOPBACK] = {"loopback", "stream", FIELDS(loopback), REQUEST},
    [TRACE_FAIL_CALLS] = {"fail-calls", "host", REQUEST},
    [TRACE_REPROGRAM] = {"reprogram", "reset", REQUEST},
    [TRACE_HOLD_PACKETS] = {"hold-packets", "host", FIELDS(hold), REQUEST},
    [TRACE_RELEASE_PACKETS] = {"release-packets", "host", REQUEST},
    [TRACE_KILL] = {"kill", "host", REQUEST},
    [TRACE_BARRIER] = {"host-barrier", "host", REQUEST},
    [TRACE_STALL] = {"stall", "finding", .data = TRACE_TEXT, REQUEST},
    [TRACE_WRONG] = {"wrong", "finding", FIELDS(wrong), TRACE_TEXT, REQUEST},
    [TRACE_VERDICT] = {"verdict", "host", FIELDS(verdict), REQUEST},

    [TRACE_CALL_END] = {"call-end", "call", FIELDS(call_end)},
    [TRACE_RESET] = {"reset", "reset", FIELDS(limits)},
    [TRACE_LIMITS] = {"limits", "register", FIELDS(limits)},
    [TRACE_MOVE] = {"move", "move", FIELDS(move)},
    [TRACE_MOVE_END] = {"move-end", "move", FIELDS(move_end)},
    [TRACE_MESSAGE] = {"message", "message", FIELDS(message)},
    [TRACE_PACKET] = {"packet", "packet", FIELDS(packet)},
    [TRACE_NOTIFICATION] = {"notification", "message", FIELDS(message)},
    [TRACE_SEQUENCE] = {"sequence", "sequence", FIELDS(sequence)},
    [TRACE_RX_FILL] = {"rx-fill", "rx", FIELDS(rx_fill)},
    [TRACE_RX_STATUS] = {"rx-status", "rx", FIELDS(rx_status)},
    [TRACE_STREAM_OUT] = {"stream-out", "stream", FIELDS(stream_out)},
    [TRACE_FINDING] = {"finding", "finding", FIELDS(finding), TRACE_TEXT},
    [TRACE_ERRATUM] = {"erratum", "finding", .data = TRACE_TEXT},
    [TRACE_FABRIC] = {"fabric", "packet", FIELDS(fabric), TRACE_TEXT},
};
