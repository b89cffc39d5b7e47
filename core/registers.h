/* The card as a host sees it: the map of exchange memory, and the words of a call. */
#ifndef CORE_REGISTERS_H
#define CORE_REGISTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Byte offsets in exchange memory. */
enum {
    REG_RX_BUFFER_COUNT = 0x0000,
    REG_RX_BUFFER_BYTES = 0x0004,
    REG_RX_BUFFERS = 0x0008,
    REG_FIXED_WORDS = 0x1FC4, /* tables that the host lays out must end here */
    REG_GATHER_FAN_IN = 0x1FC4,
    REG_GATHER_FAN_IN_ABOVE_BYTES = 0x1FC8,
    REG_BCAST_FLAT_RANKS = 0x1FCC,
    REG_REDUCE_FLAT_RANKS = 0x1FD0,
    REG_REDUCE_FLAT_BYTES = 0x1FD4,
    REG_SPARES = 0x1FD8, /* SPARE_COUNT addresses, low word first */
    REG_CYCLES = 0x1FF0,
    REG_CONFIGURED = 0x1FF4,
    REG_IDENTITY = 0x1FF8,
    REG_RETURN_CODE = 0x1FFC,
    REAL_EXCHANGE_BYTES = 0x2000,
};

enum {
    SPARE_COUNT = 3,
    MAX_RANKS = 8192,
    MAX_RX_BUFFERS = 512,
    MAX_STREAM_ID = 246,
    POWER_ON_LIMIT_BYTES = 32 * 1024, /* the eager and the rendezvous limit */
};

/* The entry of one rx buffer. */
enum {
    RX_STATUS = 0,
    RX_ADDRESS = 4,
    RX_TAG = 12,
    RX_LENGTH = 16,
    RX_SOURCE = 20,
    RX_SEQUENCE = 24,
    RX_ENTRY_BYTES = 28,
};

enum rx_status {
    RX_IDLE = 0,
    RX_ENQUEUED = 1,
    RX_RESERVED = 2,
    RX_ERROR = 4,
};

/* A communicator, and its entry for one rank. */
enum {
    COMM_SIZE = 0,
    COMM_LOCAL_RANK = 4,
    COMM_RANKS = 8,
};

enum {
    RANK_IP = 0,
    RANK_PORT = 4,
    RANK_INBOUND = 8,
    RANK_OUTBOUND = 12,
    RANK_SESSION = 16,
    RANK_SEGMENT_BYTES = 20,
    RANK_ENTRY_BYTES = 24,
};

/* An arithmetic configuration. */
enum {
    ARITH_ELEMENT_BYTES = 0,
    ARITH_COMPRESSED_BYTES = 4,
    ARITH_RATIO_LOG2 = 8,
    ARITH_COMPRESSOR = 12,
    ARITH_DECOMPRESSOR = 16,
    ARITH_FUNCTION_COUNT = 20,
    ARITH_ON_COMPRESSED = 24,
    ARITH_ALU_IDS = 28,
};

enum alu_id {
    ALU_ADD_FLOAT32,
    ALU_ADD_FLOAT64,
    ALU_ADD_INT32,
    ALU_ADD_INT64,
    ALU_ADD_FLOAT16,
    ALU_MAX_FLOAT32,
    ALU_MAX_FLOAT64,
    ALU_MAX_INT32,
    ALU_MAX_INT64,
    ALU_MAX_FLOAT16,
    ALU_ID_COUNT,
};

enum converter_id {
    CONVERTER_TO_FLOAT16,
    CONVERTER_TO_FLOAT32,
};

/* The identity word. */
enum network_stack {
    STACK_UDP,
    STACK_TCP,
    STACK_RDMA,
};

/* As ACCL's emulator names them, ending in NULL. */
extern const char *const stack_names[];

enum {
    IDENTITY_STACK_MASK = 3,
    IDENTITY_DMA = 1 << 2,
    IDENTITY_REDUCTION = 1 << 3,
    IDENTITY_COMPRESSION = 1 << 4,
    IDENTITY_KERNEL_STREAMS = 1 << 5,
    IDENTITY_COMMIT_SHIFT = 8,
};

enum operation {
    OP_CONFIG,
    OP_COPY,
    OP_COMBINE,
    OP_SEND,
    OP_RECV,
    OP_BCAST,
    OP_SCATTER,
    OP_GATHER,
    OP_REDUCE,
    OP_ALLGATHER,
    OP_ALLREDUCE,
    OP_REDUCE_SCATTER,
    OP_BARRIER,
    OP_ALLTOALL,
    OP_NOP = 255,
};

enum config_function {
    CONFIG_SOFT_RESET,
    CONFIG_ENABLE_PACKETS,
    CONFIG_TIMEOUT,
    CONFIG_EAGER_LIMIT,
    CONFIG_RENDEZVOUS_LIMIT,
};

enum compression_flag {
    COMPRESSED_OP0 = 1,
    COMPRESSED_OP1 = 2,
    COMPRESSED_RESULT = 4,
    COMPRESSED_WIRE = 8,
};

enum buffer_flag {
    STREAM_OP0 = 1,
    STREAM_RESULT = 2,
    HOST_OP0 = 0x100,
    HOST_OP1 = 0x200,
    HOST_RESULT = 0x400,
};

/* The highest eager limit, since the rendezvous limit must be above it. */
#define ALWAYS_EAGER (UINT32_MAX - 1)

#define TAG_ANY              UINT32_MAX
#define MEMORY_ADDRESS_LIMIT (UINT64_C(1) << 48)

/* The bits of a return code that cclosim sets. They have the meanings of ACCL's driver. */
#define RETURN_BAD_ADDRESS       (UINT32_C(1) << 2)
#define RETURN_UNEXPECTED_LENGTH (UINT32_C(1) << 6)
#define RETURN_BAD_CONFIGURATION (UINT32_C(1) << 8)
#define RETURN_TIMED_OUT         (UINT32_C(1) << 11)
#define RETURN_NOT_IMPLEMENTED   (UINT32_C(1) << 14)
#define RETURN_EAGER_LIMIT       (UINT32_C(1) << 16)
#define RETURN_RENDEZVOUS_LIMIT  (UINT32_C(1) << 17)
#define RETURN_BAD_SIZE          (UINT32_C(1) << 18)
#define RETURN_BAD_ARITHMETIC    (UINT32_C(1) << 19)
#define RETURN_BAD_COMPRESSION   (UINT32_C(1) << 22)
#define RETURN_NOT_READY         (UINT32_C(1) << 31)

/* The 15 words of a call. */
struct call_words {
    uint32_t operation;
    uint32_t count;
    uint32_t comm;
    uint32_t root; /* or the peer of a send or recv */
    uint32_t function;
    uint32_t tag;
    uint32_t arith;
    uint32_t compression;
    uint32_t buffer_flags;
    uint64_t op0;
    uint64_t op1;
    uint64_t result;
};

/* Byte offsets in the call registers of one controller, as Coyote maps them. */
enum {
    CALL_REG_CONTROL = 0x00,
    CALL_REG_OPERATION = 0x10,
    CALL_REG_COUNT = 0x18,
    CALL_REG_COMM = 0x20,
    CALL_REG_ROOT = 0x28,
    CALL_REG_FUNCTION = 0x30,
    CALL_REG_TAG = 0x38,
    CALL_REG_ARITH = 0x40,
    CALL_REG_COMPRESSION = 0x48,
    CALL_REG_BUFFER_FLAGS = 0x50,
    CALL_REG_OP0 = 0x58,
    CALL_REG_OP1 = 0x64,
    CALL_REG_RESULT = 0x70,
    CALL_REGISTER_BYTES = 0x78,
    COYOTE_CALL_REGISTERS = 0x2000, /* where they lie, after exchange memory */
};

/* A member of struct call_words, and its register. */
struct call_field {
    const char *name;
    uint32_t register_offset;
    size_t field_offset;
    size_t bytes;
};

enum {
    CALL_FIELD_COUNT = 12
};

extern const struct call_field call_fields[CALL_FIELD_COUNT];

struct call_words call_words_of(const uint32_t registers[CALL_REGISTER_BYTES / 4]);

enum {
    CONTROL_START = 1,
    CONTROL_DONE = 2, /* cleared by reading */
    CONTROL_IDLE = 4,
};

static inline uint64_t rx_entry(uint32_t index)
{
    return REG_RX_BUFFERS + (uint64_t)index * RX_ENTRY_BYTES;
}

static inline uint64_t rank_entry(uint32_t comm, uint32_t rank)
{
    return (uint64_t)comm + COMM_RANKS + (uint64_t)rank * RANK_ENTRY_BYTES;
}

static inline bool is_element_size(uint32_t bytes)
{
    return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

/* Whether a receive for `wanted` takes a message sent with `sent`. Only a sender may be wild. */
static inline bool tag_matches(uint32_t sent, uint32_t wanted)
{
    return sent == wanted || sent == TAG_ANY;
}

static inline bool is_collective(uint32_t operation)
{
    return operation >= OP_BCAST && operation <= OP_ALLTOALL;
}

static inline bool is_data_collective(enum operation operation)
{
    return is_collective(operation) && operation != OP_BARRIER;
}

static inline bool has_communicator(uint64_t operation)
{
    return operation >= OP_SEND && operation <= OP_ALLTOALL;
}

/* Whether the operation uses the root word: for a root, or for a peer. */
static inline bool has_root(uint32_t operation)
{
    return operation >= OP_SEND && operation <= OP_REDUCE;
}

static inline bool has_reduction(uint32_t operation)
{
    return operation == OP_COMBINE || operation == OP_REDUCE || operation == OP_ALLREDUCE ||
           operation == OP_REDUCE_SCATTER;
}

/* The others use their addresses whatever the stream flags say, as ACCL's do. */
static inline bool takes_streams(uint32_t operation)
{
    return operation <= OP_RECV || operation == OP_REDUCE;
}

static inline bool is_soft_reset(const struct call_words *words)
{
    return words->operation == OP_CONFIG && words->function == CONFIG_SOFT_RESET;
}

const char *operation_name(uint32_t operation);

/* What the lowest set bit of a return code means. */
const char *return_code_meaning(uint32_t code);

#endif
