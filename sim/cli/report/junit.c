/* The report of `cclosim run` as JUnit's XML, within the schema junit-10.xsd of Jenkins' xUnit. */
#include <stdlib.h>
#include <string.h>

#include "core/output.h"
#include "core/text.h"
#include "core/text_stream.h"
#include "sim/cli/report/report.h"
#include "sim/xml.h"
#include "traces/describe.h"

static const char *subject_of(const struct run_plan *plan)
{
    return plan->scenario_path ? plan->scenario_path : job_call_name(plan_call(plan));
}

/* Jenkins takes what follows the last dot for the class, which would always be "yaml". */
static size_t length_without_ending(const char *path)
{
    const char *const dot = strrchr(basename(path), '.');

    return dot && dot != basename(path) ? (size_t)(dot - path) : strlen(path);
}

static void write_attribute(FILE *out, const char *name, const char *text, size_t length)
{
    fprintf(out, " %s=\"", name);
    xml_write_value(out, text, length);
    fputc('"', out);
}

static void open_case(FILE *out, const struct report *report, uint32_t run)
{
    const char *const subject = subject_of(report->plan);
    const char *const name = plan_run(report->plan, run)->name;

    fprintf(out, "    <testcase");
    write_attribute(out, "classname", subject, length_without_ending(subject));
    fprintf(out, " name=\"%s", report_heading(report->plan, run).text);
    if (name) {
        xml_write_value(out, name, strlen(name));
    }
    fprintf(out, "\" time=\"%.3f\">\n", run < report->run_count ? report->seconds[run] : 0.0);
}

/* The caller frees it. NULL when out of memory. */
static char *faults_of(const struct report *report, uint32_t run)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const stream = text_stream_open(&text, &length);

    if (!stream) {
        return NULL;
    }
    report_write_faults(stream, report, run);
    if (fclose(stream) != 0) {
        free(text);
        return NULL;
    }
    return text;
}

/* Some readers show only the message, and GitLab only the text. */
static void write_failure(FILE *out, const struct report *report, uint32_t run, const char *faults)
{
    const struct outcome *const outcome = &report->runs[run];
    const enum run_status expected = plan_run(report->plan, run)->expected.status;
    const bool is_fault =
        outcome->is_halted || (outcome->status != RUN_OK && outcome->status != expected);
    const char *const message = is_fault ? faults : "the run is not as expected";

    fprintf(out, "      <failure type=\"%s\"",
            is_fault ? status_names[outcome->status] : "unexpected");
    write_attribute(out, "message", message, strcspn(message, "\n"));
    fputc('>', out);
    xml_write_text(out, faults);
    fprintf(out, "</failure>\n");
}

static bool write_outcome(FILE *out, const struct report *report, uint32_t run)
{
    const struct outcome *const outcome = &report->runs[run];
    char *const faults = faults_of(report, run);

    if (!faults) {
        return false;
    }
    if (!report_run_is_ok(report, run)) {
        write_failure(out, report, run, faults);
    } else if (faults[0]) {
        fprintf(out, "      <system-err>");
        xml_write_text(out, faults);
        fprintf(out, "</system-err>\n");
    }
    fprintf(out, "      <system-out>status %s, %s ns for all calls, digest %s</system-out>\n",
            status_names[outcome->status], grouped(outcome->all_calls_time / PS_PER_NS).text,
            hex_digest(outcome->digest).text);
    free(faults);
    return true;
}

static void open_suite(FILE *out, const struct report *report)
{
    const struct run_plan *const plan = report->plan;
    const char *const title = plan->scenario.title;
    const char *const name = title && title[0] ? title : subject_of(plan);
    uint32_t failures = 0;
    double seconds = 0;
    struct error totals;

    for (uint32_t run = 0; run < report->run_count; run++) {
        failures += !report_run_is_ok(report, run);
        seconds += report->seconds[run];
    }
    error_set(&totals, "tests=\"%u\" failures=\"%u\" errors=\"0\" time=\"%.3f\"",
              plan_run_count(plan), failures, seconds);
    fprintf(out, "<testsuites name=\"cclosim\" %s>\n  <testsuite", totals.text);
    write_attribute(out, "name", name, strlen(name));
    if (plan->scenario_path) {
        write_attribute(out, "file", plan->scenario_path, strlen(plan->scenario_path));
    }
    fprintf(out, " %s skipped=\"%u\">\n", totals.text, plan_run_count(plan) - report->run_count);
}

static void write_skipped(FILE *out, const struct report *report)
{
    const bool is_halted = report->runs[report->run_count - 1].is_halted;

    fprintf(out, "      <skipped message=\"%s in run %u\"/>\n",
            is_halted ? "the cards halted" : "the simulator ran out of memory",
            report->run_count + !is_halted);
}

static bool write_document(FILE *out, const struct report *report)
{
    fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_suite(out, report);
    for (uint32_t run = 0; run < plan_run_count(report->plan); run++) {
        open_case(out, report, run);
        if (run >= report->run_count) {
            write_skipped(out, report);
        } else if (!write_outcome(out, report, run)) {
            return false;
        }
        fprintf(out, "    </testcase>\n");
    }
    fprintf(out, "  </testsuite>\n</testsuites>\n");
    return true;
}

bool report_write_junit(const struct report *report, const char *path, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, path, error)) {
        return false;
    }
    if (!write_document(file.stream, report)) {
        output_abandon(&file);
        return FAIL(error, "cannot write %s: out of memory", path);
    }
    return output_finish(&file, error);
}
