/* Notes the beats that move on the RTL's pins. */
#include "rtl/lockstep/stimulus.h"

static void note(struct lockstep *lockstep, enum channel channel, const struct beat *beat)
{
    lockstep_note(lockstep, &lockstep->of_rtl[channel], beat);
}

/* It is what the RTL was offered, so only its cycle can differ. */
static void note_input(struct lockstep *lockstep, enum channel channel, const struct axis *pins,
                       cycle now)
{
    if (!axis_fires(pins)) {
        return;
    }
    const struct beat *const offered = beats_at(&lockstep->of_model[channel], 0);
    struct beat beat = offered ? *offered : (struct beat){.bytes = BEAT_BYTES};

    beat.when = now;
    memcpy(beat.data, pins->data, BEAT_BYTES);
    note(lockstep, channel, &beat);
}

static void note_output(struct lockstep *lockstep, enum output output, enum channel channel,
                        struct burst burst, cycle now)
{
    const struct axis *const pins = output_pins(output, &lockstep->harness.pins);

    if (axis_fires(pins)) {
        struct beat beat = beat_of_burst(&burst, lockstep->harness.outputs[output].sent_bytes, now);

        memcpy(beat.data, pins->data, BEAT_BYTES);
        note(lockstep, channel, &beat);
    }
}

static void note_tx(struct lockstep *lockstep, cycle now)
{
    const struct axis *const tx = &lockstep->harness.pins.tx;
    const struct burst burst = burst_at(tx->user + TX_USER_BURST);
    const bool is_write = (burst.flags & BURST_IS_WRITE) != 0;
    const bool begins = axis_fires(tx) && (burst.flags & BURST_FIRST) &&
                        lockstep->harness.outputs[OUTPUT_TX].sent_bytes == 0;
    const bool is_offer = begins && !is_write && header_decode(tx->data).type == MESSAGE_ADDRESS;

    if (begins && is_write) {
        struct beat header = {.when = now, .bytes = WIRE_HEADER_BYTES};

        memcpy(header.data, tx->user, WIRE_HEADER_BYTES);
        note(lockstep, CHANNEL_WRITE_HEADER, &header);
    }
    note_output(lockstep, OUTPUT_TX, is_offer ? CHANNEL_TX_OFFER : CHANNEL_TX, burst, now);
}

static void note_bursts(struct lockstep *lockstep, cycle now)
{
    const struct dataplane_pins *const pins = &lockstep->harness.pins;
    struct burst streamed = burst_at(pins->to_kernel.user);

    streamed.session = pins->to_kernel.dest;
    note_output(lockstep, OUTPUT_KERNEL,
                streamed.flags & BURST_FROM_NETWORK ? CHANNEL_KERNEL_FROM_NETWORK
                                                    : CHANNEL_KERNEL_RESULT,
                streamed, now);
    note_tx(lockstep, now);
    note_output(lockstep, OUTPUT_WRITE0, CHANNEL_WRITE0, burst_at(pins->writes[0].data.user), now);
    note_output(lockstep, OUTPUT_WRITE1, CHANNEL_WRITE1, burst_at(pins->writes[1].data.user), now);
}

static void note_firmware(struct lockstep *lockstep, cycle now)
{
    const struct dataplane_pins *const pins = &lockstep->harness.pins;

    if (axis_fires(&pins->status)) {
        const struct beat beat = beat_of_word(0, word_at(pins->status.data), now);

        note(lockstep, CHANNEL_STATUS, &beat);
    }
    if (pins->notification.valid) {
        const struct beat beat =
            beat_of_notification(pins->notification.data, pins->notification.user[0], now);

        note(lockstep, CHANNEL_NOTIFICATION, &beat);
    }
    for (uint32_t shown = 0; shown < pins->notifications_shown; shown++) {
        note(lockstep, CHANNEL_SHOWN, &(struct beat){.when = now});
    }
}

static void write_exchange(struct lockstep *lockstep, enum exchange_writer writer, cycle now)
{
    const struct exchange_write_pins *const write = &lockstep->harness.pins.exchange_writes[writer];

    for (uint64_t word = 0; write->mask != 0 && word < EXCHANGE_PORT_WORDS; word++) {
        if (write->mask >> word & 1) {
            const struct beat beat =
                beat_of_word(write->offset + 4 * word, write->words[word], now);

            exchange_store(&lockstep->exchange, beat.address, write->words[word]);
            note(lockstep, channel_of_writer(writer), &beat);
        }
    }
}

bool lockstep_step_rtl(struct lockstep *lockstep, cycle now)
{
    const struct dataplane_pins *const pins = &lockstep->harness.pins;
    bool has_stalled = false;

    if (harness_begin_cycle(&lockstep->harness, now)) {
        stimulus_apply(lockstep, now);
        note_input(lockstep, CHANNEL_MOVE, &pins->move, now);
        note_input(lockstep, CHANNEL_OFFER, &pins->offer, now);
        note_input(lockstep, CHANNEL_RX, &pins->rx, now);
        note_input(lockstep, CHANNEL_FROM_KERNEL, &pins->from_kernel, now);
        note_bursts(lockstep, now);
        note_firmware(lockstep, now);
        for (enum exchange_writer writer = 0; writer < EXCHANGE_WRITER_COUNT; writer++) {
            write_exchange(lockstep, writer, now);
        }
        has_stalled = stimulus_follow(lockstep, now);
    }
    const bool awaits_memory = memory_owes(lockstep->reads, lockstep->write_answers);

    return harness_end_cycle(&lockstep->harness, awaits_memory) || has_stalled;
}
