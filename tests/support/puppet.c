#include "tests/support/puppet.h"

#include <string.h>

#include "host/internal.h"
#include "tests/support/test.h"

struct cclo_buffer *stream_of(struct cclo *cclo)
{
    struct cclo_buffer *stream = NULL;

    assert_int_equal(cclo_buffer_stream(cclo, CCLO_INT32, &stream), CCLO_OK);
    return stream;
}

struct cclo_buffer *pull_stream(struct rank *rank, uint32_t count)
{
    struct cclo_buffer *const result = ramp(rank, count, -100000);

    assert_ok(rank, cclo_copy(rank->cclo, stream_of(rank->cclo), result, count, NULL));
    return result;
}

struct kernel_beat pull_beat(struct rank *rank)
{
    struct kernel_beat beat;

    assert_ok(rank, cclo_buffer_read(pull_stream(rank, LANES), 0, beat.words, LANES));
    return beat;
}

struct puppet_description pull_description(struct rank *rank)
{
    const struct kernel_beat beat = pull_beat(rank);
    struct puppet_description description;

    memcpy(&description, beat.words, sizeof description);
    return description;
}

void tell_puppet(struct rank *rank, enum order order, struct kernel_beat beat)
{
    struct cclo_buffer *const buffer = ramp(rank, LANES, 0);

    assert_ok(rank, cclo_buffer_write(buffer, 0, beat.words, LANES));
    cclo_stream_put(rank->world, buffer, LANES, rank->number, order, NULL);
}

struct kernel_beat request_for(const struct rank *rank, enum operation operation, uint32_t count,
                               uint32_t peer)
{
    return (struct kernel_beat){
        {operation, count, rank->world->offset, peer, 0, 7, rank->cclo->arith_offsets[CCLO_INT32]}};
}

void put_address(uint32_t *words, const struct cclo_buffer *buffer)
{
    words[0] = (uint32_t)cclo_buffer_address(buffer);
    words[1] = (uint32_t)(cclo_buffer_address(buffer) >> 32);
}
