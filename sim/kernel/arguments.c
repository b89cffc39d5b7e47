/* Finds in exchange memory what a host would pass to its kernel as arguments. */
#include "sim/kernel/state.h"

static bool is_communicator(const struct exchange *exchange, uint64_t offset)
{
    return exchange_read(exchange, offset + COMM_LOCAL_RANK) <
           exchange_read(exchange, offset + COMM_SIZE);
}

/* Drivers put the world behind the rx buffers, or above the fixed words if it does not fit. */
static uint32_t find_world(const struct exchange *exchange)
{
    const uint32_t usual = (uint32_t)rx_entry(exchange_rx_buffer_count(exchange));

    return is_communicator(exchange, usual) ? usual : REAL_EXCHANGE_BYTES;
}

static bool is_float32_table(const struct exchange *exchange, uint64_t offset)
{
    return exchange_read(exchange, offset + ARITH_ELEMENT_BYTES) == sizeof(float) &&
           exchange_read(exchange, offset + ARITH_COMPRESSED_BYTES) == sizeof(float) &&
           exchange_read(exchange, offset + ARITH_FUNCTION_COUNT) == 2 &&
           exchange_read(exchange, offset + ARITH_ALU_IDS) == ALU_ADD_FLOAT32 &&
           exchange_read(exchange, offset + ARITH_ALU_IDS + 4) == ALU_MAX_FLOAT32;
}

static uint32_t find_float32_table(const struct exchange *exchange)
{
    for (uint32_t offset = (uint32_t)rx_entry(exchange_rx_buffer_count(exchange));
         offset < exchange->bytes; offset += 4) {
        if (is_float32_table(exchange, offset)) {
            return offset;
        }
    }
    return 0;
}

struct kernel_arguments kernel_arguments_of(const struct exchange *exchange)
{
    const uint32_t world = find_world(exchange);

    return (struct kernel_arguments){
        .is_configured = true,
        .rank = exchange_read(exchange, world + COMM_LOCAL_RANK),
        .ranks = exchange_read(exchange, world + COMM_SIZE),
        .comm = world,
        .arith = find_float32_table(exchange),
    };
}
