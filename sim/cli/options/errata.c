#include "sim/cli/options/errata.h"

struct option_spec revision_option(struct errata_values *values)
{
    return choice_option("revision", "of ACCL, whose errata are predicted (main)",
                         &values->revision, revision_names);
}

struct option_spec enact_option(struct errata_values *values)
{
    return text_option("enact", "NAME,...",
                       "give the cards these errata, all, or card (without the driver's)",
                       &values->enact);
}

struct option_spec ignore_errata_option(struct errata_values *values)
{
    return text_option("ignore-errata", "NAME,...", "neither warn of these nor fail for them",
                       &values->ignore);
}

struct option_spec fail_on_errata_option(struct errata_values *values)
{
    return flag_option("fail-on-errata", "exit with 1 if real cards would fail",
                       &values->fail_on_errata);
}

struct option_spec fail_on_findings_option(struct errata_values *values)
{
    return flag_option("fail-on-findings", "exit with 1 if a monitor has reported",
                       &values->fail_on_findings);
}

bool errata_options_read(const struct errata_values *values, errata_set *enacted,
                         struct strictness *strictness, struct error *error)
{
    const enum revision revision = (enum revision)values->revision;

    *strictness = (struct strictness){
        .fails_on_errata = values->fail_on_errata,
        .fails_on_findings = values->fail_on_findings,
    };
    return (!values->enact || errata_parse_enacted(values->enact, revision, enacted, error)) &&
           (!values->ignore || errata_parse(values->ignore, &strictness->ignored, error));
}
