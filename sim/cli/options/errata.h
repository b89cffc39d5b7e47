/* The options about errata and monitors that `run`, `serve` and `cclo_emu` share. */
#ifndef SIM_CLI_OPTIONS_ERRATA_H
#define SIM_CLI_OPTIONS_ERRATA_H

#include "sim/cli/options/options.h"
#include "sim/strictness.h"

/* As typed. */
struct errata_values {
    uint64_t revision;
    const char *enact;
    const char *ignore;
    uint64_t fail_on_errata;
    uint64_t fail_on_findings;
};

struct option_spec revision_option(struct errata_values *values);
struct option_spec enact_option(struct errata_values *values);
struct option_spec ignore_errata_option(struct errata_values *values);
struct option_spec fail_on_errata_option(struct errata_values *values);
struct option_spec fail_on_findings_option(struct errata_values *values);

/* Without `--enact`, it leaves `enacted` as it is. */
bool errata_options_read(const struct errata_values *values, errata_set *enacted,
                         struct strictness *strictness, struct error *error);

#endif
