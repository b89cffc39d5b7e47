/* What `cclosim serve` and `cclo_emu` share. */
#ifndef SIM_CLI_SERVING_H
#define SIM_CLI_SERVING_H

#include "sim/cli/options.h"
#include "sim/server/server.h"

enum {
    DEFAULT_PORT = 5500
};

/* As typed. */
struct serving_values {
    uint64_t ranks;
    uint64_t port;
    uint64_t stack;
    uint64_t log_level;
    uint64_t fail_on_hang;
    uint64_t hang_timeout_ms;
};

extern const char *const stack_names[];

struct option_spec port_option(struct serving_values *values);
struct option_spec log_level_option(struct serving_values *values);
struct option_spec fail_on_hang_option(struct serving_values *values);
struct option_spec hang_timeout_option(struct serving_values *values);

/* Fills in all but the note function. Prints the error, if the ports do not fit. */
bool serving_configure(const struct serving_values *values, struct server_config *config);

void serving_mention_stack(enum network_stack stack, uint64_t log_level);

/*
 * Readies the process to be a server, before it has threads. Returns a descriptor that can be read
 * when SIGINT or SIGTERM has come, or prints the error and returns -1.
 */
int serving_prepare_process(void);

#endif
