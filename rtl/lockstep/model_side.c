/* Spells out the model's bursts as beats, each with its cycle. */
#include "rtl/lockstep/lockstep.h"

static struct lockstep *lockstep_of(struct tap *tap)
{
    return CONTAINER_OF(tap, struct lockstep, tap);
}

static cycle now_of(struct tap *tap)
{
    return clock_now(&lockstep_of(tap)->ports->clock);
}

static void expect(struct tap *tap, enum channel channel, const struct beat *beat)
{
    struct lockstep *const lockstep = lockstep_of(tap);

    lockstep_note(lockstep, &lockstep->of_model[channel], beat);
}

/* A beat a cycle from `first`, but all of a read are asked for at once. */
static void expect_burst(struct tap *tap, enum channel channel, const struct burst *burst,
                         const uint8_t *bytes, cycle first)
{
    const bool is_read = channel == CHANNEL_READ0 || channel == CHANNEL_READ1;

    for (uint32_t offset = 0; offset < burst->bytes; offset += BEAT_BYTES) {
        struct beat beat =
            beat_of_burst(burst, offset, first + (is_read ? 0 : offset / BEAT_BYTES));

        beat.packet = *burst;
        memcpy(beat.data, bytes + offset, beat.bytes);
        expect(tap, channel, &beat);
    }
}

static void expect_payload(struct tap *tap, enum channel channel, const struct burst *burst,
                           const struct payload *payload, uint32_t skipped_bytes)
{
    uint8_t bytes[BURST_BYTES];

    payload_read(payload, bytes, payload->bytes);
    expect_burst(tap, channel, burst, bytes + skipped_bytes,
                 now_of(tap) + skipped_bytes / BEAT_BYTES);
}

static void takes_move(struct tap *tap, const struct move *move)
{
    struct lockstep *const lockstep = lockstep_of(tap);
    struct beat beat = {.when = now_of(tap), .bytes = BEAT_BYTES};

    move_encode(move, lockstep->next_move_id++, beat.data);
    lockstep->open_moves++;
    expect(tap, CHANNEL_MOVE, &beat);
}

static void takes_offer(struct tap *tap, const struct header *offer)
{
    struct beat beat = {.when = now_of(tap), .bytes = BEAT_BYTES};

    header_encode(offer, beat.data);
    expect(tap, CHANNEL_OFFER, &beat);
}

static void takes_packet(struct tap *tap, const struct fragment *packet)
{
    const struct burst burst = burst_of_packet(packet);

    expect_payload(tap, CHANNEL_RX, &burst, &packet->payload, 0);
}

static void takes_kernel_data(struct tap *tap, const struct payload *data, uint32_t cycles)
{
    const uint32_t beats = beats_in((uint32_t)data->bytes);
    const uint64_t cycles_per_beat = divide_up(cycles, beats);
    uint8_t bytes[BURST_BYTES];

    payload_read(data, bytes, data->bytes);
    for (uint64_t index = 0; index < beats; index++) {
        struct beat beat = {
            .when = now_of(tap) + min64((index + 1) * cycles_per_beat, cycles) - 1,
            .bytes = BEAT_BYTES,
        };

        memcpy(beat.data, bytes + index * BEAT_BYTES, BEAT_BYTES);
        expect(tap, CHANNEL_FROM_KERNEL, &beat);
    }
}

static uint8_t flags_of(struct location location, bool last)
{
    return (uint8_t)((location.host ? BURST_HOST : 0) | (last ? BURST_LAST : 0));
}

static void reads(struct tap *tap, uint32_t reader, struct location from, uint32_t bytes, bool last,
                  const struct payload *data)
{
    const struct burst burst = {
        .address = from.address,
        .bytes = (uint16_t)bytes,
        .flags = flags_of(from, last),
    };

    expect_payload(tap, CHANNEL_READ0 + reader, &burst, data, 0);
}

static void delivers(struct tap *tap, const struct delivery *delivery)
{
    struct burst burst = delivery->packet ? burst_of_packet(delivery->packet) : (struct burst){0};
    enum channel channel = delivery->packet ? CHANNEL_WRITE1 : CHANNEL_WRITE0;

    burst.address = delivery->to.address;
    burst.bytes = (uint16_t)(delivery->data->bytes - delivery->skipped_bytes);
    burst.flags |= flags_of(delivery->to, delivery->last);
    if (delivery->to_kernel) {
        channel = delivery->packet ? CHANNEL_KERNEL_FROM_NETWORK : CHANNEL_KERNEL_RESULT;
        burst.session = delivery->stream;
    }
    expect_payload(tap, channel, &burst, delivery->data, delivery->skipped_bytes);
}

static void sends(struct tap *tap, const struct fragment *fragment, const struct header *message)
{
    const struct burst burst = burst_of_packet(fragment);

    if (message->type == MESSAGE_WRITE && fragment->first) {
        struct beat header = {.when = now_of(tap), .bytes = WIRE_HEADER_BYTES};

        header_encode(message, header.data);
        expect(tap, CHANNEL_WRITE_HEADER, &header);
    }
    expect_payload(tap, message->type == MESSAGE_ADDRESS ? CHANNEL_TX_OFFER : CHANNEL_TX, &burst,
                   &fragment->payload, 0);
}

static void writes_word(struct tap *tap, enum exchange_writer writer, uint64_t offset,
                        uint32_t value)
{
    const struct beat beat = beat_of_word(min64(offset, UINT32_MAX), value, now_of(tap));

    expect(tap, channel_of_writer(writer), &beat);
}

static void notifies(struct tap *tap, const struct header *header, bool write_failed, cycle shows)
{
    struct lockstep *const lockstep = lockstep_of(tap);
    const struct beats *const earlier = &lockstep->of_model[CHANNEL_SHOWN];
    const struct beat *const ahead = beats_at(earlier, earlier->count - 1);
    uint8_t bytes[HEADER_BYTES];

    header_encode(header, bytes);

    const struct beat given = beat_of_notification(bytes, write_failed, now_of(tap));

    /* The queue shows none before those ahead of it. */
    expect(tap, CHANNEL_SHOWN, &(struct beat){.when = max64(shows - 1, ahead ? ahead->when : 0)});
    expect(tap, CHANNEL_NOTIFICATION, &given);
}

static bool retires(struct tap *tap, uint32_t status)
{
    const struct lockstep *const lockstep = lockstep_of(tap);
    const struct beat beat = beat_of_word(0, status, now_of(tap));

    expect(tap, CHANNEL_STATUS, &beat);
    return lockstep->ignores_cycles && !lockstep->is_suspended;
}

struct tap lockstep_tap(void)
{
    return (struct tap){
        .takes_move = takes_move,
        .takes_offer = takes_offer,
        .takes_packet = takes_packet,
        .takes_kernel_data = takes_kernel_data,
        .reads = reads,
        .delivers = delivers,
        .sends = sends,
        .writes_word = writes_word,
        .notifies = notifies,
        .retires = retires,
    };
}
