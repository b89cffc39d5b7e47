/* What `cclosim run` has to say of faults, on stderr or in a JUnit file. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report/report.h"
#include "traces/describe.h"

enum {
    MOST_MISSES_SHOWN = 8
};

/* On stderr, a line starts with the program's name. */
PRINTF_LIKE(2) static void say(FILE *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (out == stderr) {
        cli_say_list(format, arguments);
    } else {
        vfprintf(out, format, arguments);
        fputc('\n', out);
    }
    va_end(arguments);
}

static struct short_text label_of(const struct report *report, uint32_t run)
{
    struct short_text label = {""};

    if (plan_run_count(report->plan) > 1) {
        snprintf(label.text, sizeof label.text, "run %u: ", run + 1);
    }
    return label;
}

static bool has_twin_before(const struct findings *findings, size_t position)
{
    for (size_t index = 0; index < position; index++) {
        if (strcmp(findings->kept.items[index].what.text,
                   findings->kept.items[position].what.text) == 0) {
            return true;
        }
    }
    return false;
}

/* Many ranks find the same, which is said once. */
static void say_findings(FILE *out, const struct outcome *outcome, const char *label)
{
    const struct findings *const findings = &outcome->findings;
    uint64_t unshown = findings->total;

    for (size_t index = 0; index < findings->kept.count; index++) {
        const struct error line = finding_describe(&findings->kept.items[index]);

        if (has_twin_before(findings, index)) {
            continue;
        }
        unshown--;
        if (strcmp(line.text, outcome->cause.text) != 0) {
            say(out, "%s%s", label, line.text);
        }
    }
    if (unshown > 0) {
        say(out, "%sand %s more finding%s like these", label, grouped(unshown).text,
            plural(unshown));
    }
}

static struct short_text value_text(const struct expected_value *kind, double value)
{
    struct short_text text = shortest_real(value);

    if (kind->quantity == QUANTITY_RX_STATUS) {
        snprintf(text.text, sizeof text.text, "%s", rx_status_name((uint64_t)value));
    } else if (kind->quantity == QUANTITY_RX_TAG && value == TAG_ANY) {
        text = (struct short_text){"any"};
    }
    return text;
}

static void say_missed_values(FILE *out, const char *path, const struct outcome *outcome,
                              const char *label)
{
    uint64_t misses = 0;

    for (size_t index = 0; index < outcome->observations.count; index++) {
        const struct observation *const seen = &outcome->observations.items[index];

        if (!observation_agrees(seen) && misses++ < MOST_MISSES_SHOWN) {
            say(out, "%s:%u: %s%s %s%s, and %s was expected", path, seen->expected->line, label,
                expected_value_name(seen->expected).text, seen->exists ? "is " : "does not exist",
                seen->exists ? value_text(seen->expected, seen->value).text : "",
                value_text(seen->expected, seen->expected->value).text);
        }
    }
    if (misses > MOST_MISSES_SHOWN) {
        say(out, "%s: %sand %s more values differ", path, label,
            grouped(misses - MOST_MISSES_SHOWN).text);
    }
}

static void say_missed_outcome(FILE *out, const char *path, const struct expected_outcome *expected,
                               const struct outcome *outcome, const char *label)
{
    if (expected->status != outcome->status && expected->status != RUN_OK) {
        say(out, "%s:%u: %sthe status is %s, and %s was expected", path, expected->line, label,
            status_names[outcome->status], status_names[expected->status]);
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(expected->errata & ~outcome->errata, erratum)) {
            say(out, "%s:%u: %s%s was expected, and is not predicted", path, expected->line, label,
                errata[erratum].name);
        }
    }
    for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
        if ((expected->monitors >> monitor & 1) && outcome->findings.counts[monitor] == 0) {
            say(out, "%s:%u: %sa finding of %s was expected, and there is none", path,
                expected->line, label, monitor_names[monitor]);
        }
    }
}

static void say_run(FILE *out, const struct report *report, uint32_t run, const char *label)
{
    const struct run_plan *const plan = report->plan;
    const struct outcome *const outcome = &report->runs[run];

    if (outcome->status == RUN_WRONG || outcome->status == RUN_ERROR) {
        say(out, "%s%s", label, outcome->cause.text);
    }
    say_findings(out, outcome, label);
    if (outcome->hang) {
        fprintf(out, "%s%s", label, outcome->hang);
    }
    if (outcome->hang && plan->trace_path) {
        fputs("  to see the state: cclosim state ", out);
        cli_write_for_shell(out, plan->trace_path);
        fprintf(out, " --run %u\n", run + 1);
    }
    if (plan->scenario_path && !outcome->is_halted) {
        say_missed_outcome(out, plan->scenario_path, &plan_run(plan, run)->expected, outcome,
                           label);
        say_missed_values(out, plan->scenario_path, outcome, label);
    }
}

static void say_errata(FILE *out, const struct run_plan *plan, errata_set predicted)
{
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (!errata_has(predicted & ~plan->strictness.ignored, erratum)) {
            continue;
        }
        const struct error warning = erratum_warning(erratum, plan->engines);

        if (out == stderr) {
            cli_say_lines("%s", warning.text);
        } else {
            fprintf(out, "%s\n", warning.text);
        }
    }
}

void report_write_faults(FILE *out, const struct report *report, uint32_t run)
{
    say_run(out, report, run, "");
    say_errata(out, report->plan, report->runs[run].errata);
}

void report_say_faults(const struct report *report)
{
    errata_set predicted = 0;

    for (uint32_t run = 0; run < report->run_count; run++) {
        say_run(stderr, report, run, label_of(report, run).text);
        predicted |= report->runs[run].errata;
    }
    say_errata(stderr, report->plan, predicted);
}
