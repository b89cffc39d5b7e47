/*
 * ACCL's queue of pending notifications, and its two faults.
 *
 * While that firmware awaits a notification, it reads those that have come in order, and sets each
 * other one aside in the queue. So the pending ones are all that it has read past, and not taken.
 */
#include "model/firmware/processor.h"

enum {
    PENDING_CAPACITY = 64 / 7 /* words in the queue, and in a notification */
};

static uint32_t count_pending(const struct processor *processor, const struct inbox *inbox)
{
    uint32_t count = 0;

    while (count < inbox->count && pending_has(processor, &inbox->items[count])) {
        count++;
    }
    return count;
}

static uint32_t pending_count(const struct processor *processor)
{
    return count_pending(processor, &processor->offers) +
           count_pending(processor, &processor->dones);
}

/* Returns whether any call awaits a notification. */
static bool read_on(struct processor *processor)
{
    bool is_awaiting = false;

    for (uint32_t age = 0; age < processor->call_count; age++) {
        const struct call *const call = processor->by_age[age];

        if (call->state == CALL_PARKED && awaits_notification(call)) {
            const struct notification *const awaited = rendezvous_awaited(call);

            pending_read_past(processor, awaited ? awaited->serial : processor->pending.arrivals);
            is_awaiting = true;
        }
    }
    return is_awaiting;
}

void pending_poll(struct processor *processor)
{
    struct pending_queue *const pending = &processor->pending;

    if (!read_on(processor) || pending->blocked_by) {
        return;
    }
    if (pending->lost > 0) {
        pending->blocked_by = "it reads a pending notification that a soft reset has dropped "
                              "(soft-reset-keeps-pending-count)";
    } else if (ports_enacts(processor->ports, NOTIFICATION_QUEUE_OVERFLOW) &&
               pending_count(processor) > PENDING_CAPACITY) {
        pending->blocked_by = "it writes a tenth pending notification to a queue that holds nine "
                              "(notification-queue-overflow)";
    }
}

void pending_reset(struct processor *processor)
{
    if (ports_enacts(processor->ports, SOFT_RESET_KEEPS_PENDING_COUNT)) {
        processor->pending.lost += pending_count(processor);
    }
}
