#include "model/numbering.h"

#include <stdlib.h>

#include "model/ports.h"

bool numbering_init(struct numbering *numbering, uint32_t exchange_bytes)
{
    numbering->counters =
        calloc(exchange_bytes / RANK_ENTRY_BYTES + 1, sizeof *numbering->counters);
    numbering->epoch = 1;
    return numbering->counters != NULL;
}

void numbering_check(struct ports *ports, uint32_t counter, const struct header *message,
                     event_id cause)
{
    struct watched_counter *const watched = &ports->numbering.counters[counter / RANK_ENTRY_BYTES];

    if (watched->epoch != ports->numbering.epoch) {
        *watched = (struct watched_counter){message->sequence, ports->numbering.epoch};
    }
    if (message->type != MESSAGE_EAGER || message->stream != 0) {
        return;
    }
    if (message->sequence != watched->next) {
        const bool is_ahead = (int32_t)(message->sequence - watched->next) > 0;

        ports_alert(ports, MONITOR_SEQUENCE_GAP, cause,
                    "a message to rank %u has sequence number %u, %s %u", message->session,
                    message->sequence,
                    is_ahead ? "which skips number" : "which is a repeat: the next is",
                    watched->next);
    }
    watched->next = message->sequence + 1;
}
