/* The program `cclo_emu`, a stand-in for ACCL's emulator. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sim/cli/serve/emu.h"
#include "sim/settings.h"

static const char USAGE[] =
    "usage: cclo_emu [OPTIONS]\n"
    "\n"
    "Stands in for ACCL's emulator, with the same flags and sockets. Start one for each\n"
    "rank, in any order, and stop each with SIGINT.\n";

static const char EXAMPLES[] =
    "  cclo_emu -s 2 -r 0 -b --comms cyt_rdma & cclo_emu -s 2 -r 1 -b --comms cyt_rdma &\n"
    "  ACCL_EMULATOR_PATH=$PWD/cclo_emu mpirun -np 2 ./test --cyt_rdma --startemu\n"
    "  CCLOSIM_LOSS=1% ACCL_EMULATOR_PATH=$PWD/cclo_emu mpirun -np 2 ./test --startemu\n"
    "  CCLOSIM_ENGINE=rtl ACCL_EMULATOR_PATH=$PWD/cclo_emu mpirun -np 2 ./test --startemu\n";

struct emu_values {
    struct serving_values serving;
    uint64_t rank;
    uint64_t loopback;
    uint64_t version;
};

static enum parse_result read_values(int argc, char **argv, struct emu_values *values)
{
    struct serving_values *const serving = &values->serving;
    const struct option_spec options[] = {
        with_letter('s', number_option("worldsize", "how many ranks there are (1)", &serving->ranks,
                                       1, SERVER_MAX_RANKS)),
        with_letter('r', number_option("localrank", "which of them this is (0)", &values->rank, 0,
                                       SERVER_MAX_RANKS - 1)),
        port_option(serving),
        with_letter('c', choice_option("comms", "the stack that the cards report (tcp)",
                                       &serving->stack, stack_names)),
        with_letter('b',
                    flag_option("loopback", "what the card streams out comes back as its input",
                                &values->loopback)),
        log_level_option(serving),
        SERVING_OPTIONS(serving),
        flag_option("version", "print the version", &values->version),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, argc, argv);
}

static socklen_t name_cluster(uint32_t port, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                                "cclosim-emu-%u-%u", geteuid(), port);

    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* Becomes the host if the name is free, and a guest if not. */
static bool attempt(const struct emu_member *self, const struct server_config *config,
                    const struct serving_values *values, int signals, enum exit_status *status,
                    struct error *error)
{
    struct sockaddr_un name;
    const socklen_t length = name_cluster(config->port, &name);
    const struct sockaddr *const address = (const struct sockaddr *)&name;
    const int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool has_lived = false;

    if (descriptor < 0) {
        return FAIL(error, "cannot create a socket: %s", strerror(errno));
    }
    if (bind(descriptor, address, length) == 0 && listen(descriptor, SERVER_MAX_RANKS) == 0) {
        *status = emu_host(self, *config, values, descriptor, signals);
        has_lived = true;
    } else if (connect(descriptor, address, length) == 0) {
        has_lived = emu_guest(self, descriptor, signals, status, error);
    } else {
        error_set(error, "cannot reach the cluster on port %u: %s", config->port, strerror(errno));
    }
    close(descriptor);
    return has_lived;
}

/* Of what the options come to, so that it is the contents of a topology's file that count. */
static uint64_t hash_network(const struct cluster_config *cluster)
{
    char *const text = settings_write(cluster, HOSTS_SOCKET);
    const uint64_t hash = text ? XXH64(text, strlen(text), 0) : 0;

    free(text);
    return hash;
}

static enum exit_status take_part(const struct emu_values *values,
                                  const struct server_config *config)
{
    const struct emu_member self = {
        .protocol = EMU_PROTOCOL,
        .ranks = config->ranks,
        .rank = (uint32_t)values->rank,
        .stack = config->stack,
        .loopback = (uint32_t)values->loopback,
        .log_level = (uint32_t)values->serving.log_level,
        .fails_deadlocks = config->fails_deadlocks,
        .hang_timeout_ms = (uint32_t)config->hang_timeout_ms,
        .revision = config->revision,
        .enacted = config->enacted,
        .ignored = config->strictness.ignored,
        .fails_on_errata = config->strictness.fails_on_errata,
        .fails_on_findings = config->strictness.fails_on_findings,
        .wants_trace = values->serving.trace != NULL,
        .engines = engine_values_hash(&values->serving.engines),
        .network = hash_network(config->network),
        .capture = watch_values_hash(&values->serving.watch),
    };
    struct pollfd signals = {.fd = serving_prepare_process(), .events = POLLIN};
    enum exit_status status = EXIT_FAILED;
    struct error error;

    if (signals.fd < 0) {
        return EXIT_FAILED;
    }
    for (uint32_t attempts = 1;
         !attempt(&self, config, &values->serving, signals.fd, &status, &error); attempts++) {
        if (attempts == EMU_ATTEMPTS || poll(&signals, 1, EMU_RETRY_MS) > 0) {
            cli_say("%s", error.text);
            return EXIT_USAGE;
        }
    }
    return status;
}

static enum exit_status emulate(struct emu_values *values)
{
    struct server_config config;

    if (!serving_configure(&values->serving, &config)) {
        return EXIT_USAGE;
    }
    if (values->version) {
        printf("cclo_emu (cclosim) %s\n", CCLOSIM_VERSION);
        return EXIT_OK;
    }
    if (values->rank >= config.ranks) {
        cli_say("-r (--localrank) %" PRIu64 " is not below -s (--worldsize) %u", values->rank,
                config.ranks);
        return EXIT_USAGE;
    }
    return take_part(values, &config);
}

int main(int argc, char **argv)
{
    struct emu_values values = {.serving = serving_defaults(1, STACK_TCP)};

    cli_begin();
    const enum parse_result parsed = read_values(argc - 1, argv + 1, &values);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = emulate(&values);
    }
    serving_values_destroy(&values.serving);
    return (int)cli_finish(status);
}
