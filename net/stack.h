/* How one RoCE stack differs from another. */
#ifndef NET_STACK_H
#define NET_STACK_H

#include "net/config.h"

struct stack_rules {
    picoseconds timeout;
    picoseconds late_timeout; /* after `quick_retries` */
    uint32_t quick_retries;
    uint32_t retry_limit;

    bool checks_icrc;
    bool answers_duplicate_sends;
    bool says_not_ready;    /* otherwise what finds no room is dropped in silence */
    bool counts_naks;       /* as retries; otherwise one starts the count afresh */
    bool dies_of_giving_up; /* otherwise it goes on sending, and a later answer revives it */
};

/* Those of the profile, with the configuration's own timeout and limit if it has any. */
struct stack_rules stack_rules_of(const struct nic_config *config);

#endif
