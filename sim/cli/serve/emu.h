/*
 * `cclo_emu` runs as one process a rank, started in any order. The first to claim the cluster's
 * name hosts all the cards, and stays until the last has left. The others are its guests: they ask
 * it to open their rank, print what it says, and leave. The name is an abstract Unix socket, which
 * goes when its process does, however that ends.
 */
#ifndef SIM_CLI_SERVE_EMU_H
#define SIM_CLI_SERVE_EMU_H

#include "sim/cli/cli.h"
#include "sim/cli/serve/serving.h"

enum {
    EMU_PROTOCOL = 4,
    EMU_LONGEST_TEXT = 64 * KIB,

    /* An earlier cluster on the same ports may be on its way out, so a refusal is tried again. */
    EMU_ATTEMPTS = 25,
    EMU_RETRY_MS = 20,
};

/* What a process is asked to be, and its first message if it is a guest. */
struct emu_member {
    uint32_t protocol;
    uint32_t ranks;
    uint32_t rank;
    uint32_t stack;
    uint32_t loopback;
    uint32_t log_level;
    uint32_t fails_deadlocks;
    uint32_t hang_timeout_ms;
    errata_set enacted;
    errata_set ignored;
    uint32_t revision;
    uint32_t fails_on_errata;
    uint32_t fails_on_findings;
    uint32_t wants_trace;
    uint64_t engines; /* a hash of those options */
    uint64_t network; /* likewise */
    uint64_t capture; /* likewise, or 0 */
};

/* A message from the host is one of these bytes, and then text. */
enum emu_message {
    EMU_WELCOME = 'W',
    EMU_REFUSED = 'R',
    EMU_NOTE = 'N',
    EMU_FAILED = 'F',
};

enum exit_status emu_host(const struct emu_member *self, struct server_config config,
                          const struct serving_values *values, int listener, int signals);

/*
 * Returns true when the process has had its life, with the exit status. It returns false with the
 * cause if it could not start, which may be only because an earlier cluster is still leaving.
 */
bool emu_guest(const struct emu_member *self, int connection, int signals, enum exit_status *status,
               struct error *error);

#endif
