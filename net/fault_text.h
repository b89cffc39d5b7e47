/* Faults as people type them: "drop ack from=1 nth=3". docs/faults.md gives the grammar. */
#ifndef NET_FAULT_TEXT_H
#define NET_FAULT_TEXT_H

#include "core/text.h"
#include "net/fault.h"

enum {
    MOST_SLOWDOWN = 1000
};

struct fault_text {
    char text[256];
};

/* Whether its ranks and its link exist is for fabric_check_config to say. */
bool fault_parse(const char *text, struct fault *fault, struct error *error);

/* Adds a fault to the script. */
bool fault_script_add(struct fault_config *faults, const char *text, struct error *error);

/* What fault_parse turns into the same fault, but for fields that the action has no use for. */
struct fault_text fault_text(const struct fault *fault);

/* Reads 0.01, 1% or 1e-2, as parts of CERTAIN. One that would round to 0 is refused. */
bool chance_parse(const char *text, uint32_t *chance);
struct short_text chance_text(uint32_t chance);

#endif
