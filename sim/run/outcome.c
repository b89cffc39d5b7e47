#include "sim/run/outcome.h"

#include <stdlib.h>

void outcome_fail(struct outcome *outcome, enum run_status status, const char *format, ...)
{
    va_list arguments;

    if (outcome->status != RUN_OK) {
        return;
    }
    outcome->status = status;
    va_start(arguments, format);
    error_set_list(&outcome->cause, format, arguments);
    va_end(arguments);
}

void outcome_destroy(struct outcome *outcome)
{
    for (uint32_t rank = 0; outcome->traffic.sent && rank < outcome->ranks; rank++) {
        free(outcome->traffic.sent[rank].messages);
    }
    for (uint32_t rank = 0; outcome->each && rank < outcome->ranks; rank++) {
        free(outcome->each[rank].result);
    }
    free(outcome->hang);
    free(outcome->findings.kept.items);
    free(outcome->observations.items);
    free(outcome->traffic.sent);
    free(outcome->traffic.inbound);
    free(outcome->traffic.outbound);
    free(outcome->each);
}
