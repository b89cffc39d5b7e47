#include "net/stack.h"

/* InfiniBand's timeouts are 4.096 us times a power of two. */
#define TIMEOUT_14 (4096 * PS_PER_NS << 14)

static const struct stack_rules profiles[] = {
    [ROCE_STANDARD] =
        {
            .timeout = TIMEOUT_14,
            .quick_retries = UINT32_MAX,
            .retry_limit = 7,
            .checks_icrc = true,
            .answers_duplicate_sends = true,
            .says_not_ready = true,
            .counts_naks = true,
            .dies_of_giving_up = true,
        },
    /* Its 1 ms and 64 ms are counted in cycles of 6.4 ns, and its clock has 4 ns. */
    [ROCE_COYOTE_V1] =
        {
            .timeout = 625 * PS_PER_US,
            .late_timeout = 40 * PS_PER_MS,
            .quick_retries = 3,
            .retry_limit = 12,
        },
};

struct stack_rules stack_rules_of(const struct nic_config *config)
{
    struct stack_rules rules = profiles[config->profile];

    if (config->ack_timeout > 0) {
        rules.timeout = config->ack_timeout;
        rules.quick_retries = UINT32_MAX;
    }
    if (config->retry_limit > 0) {
        rules.retry_limit = config->retry_limit;
    }
    return rules;
}
