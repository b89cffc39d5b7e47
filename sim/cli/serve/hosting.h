/* A server that hosts all ranks, as `cclosim serve` and `cclosim exec` both have. */
#ifndef SIM_CLI_SERVE_HOSTING_H
#define SIM_CLI_SERVE_HOSTING_H

#include "sim/cli/json.h"
#include "sim/cli/serve/serving.h"

struct hosting {
    const struct serving_values *values;
    struct engines *engines;
    struct server *server;
    struct watching watching;
    struct strictness strictness;
};

/* Opens every rank, and starts the records. Prints any error. Either way, end with hosting_end. */
enum exit_status hosting_begin(struct hosting *hosting, struct serving_values *values,
                               struct server_config config, bool loopback);

/* Returns `status`, unless the wave could not be written. */
enum exit_status hosting_end(struct hosting *hosting, enum exit_status status);

/* "ok", "hang" or "error". */
const char *hosting_status(const struct hosting *hosting, bool has_broken);

void hosting_say_failures(const struct hosting *hosting);
void hosting_add_json(yajl_gen json, const struct hosting *hosting, const char *status);

#endif
