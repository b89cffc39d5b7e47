/* The report of `cclosim explain` on records of libcclo. */
#ifndef SIM_CLI_EXPLAIN_RECORDS_H
#define SIM_CLI_EXPLAIN_RECORDS_H

#include "sim/cli/explain/blame.h"
#include "sim/explain/record/inquest.h"

void inquest_print_text(const struct inquest *inquest);
void inquest_print_json(const struct inquest *inquest);

/* Whether the rank's record ends within a call. */
static inline bool is_waiting(const struct session *session)
{
    return session && session->in_flight > 0;
}

#endif
