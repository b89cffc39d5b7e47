/* `cclosim import` */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/output.h"
#include "core/text_stream.h"
#include "sim/cli/cli.h"
#include "sim/cli/explain/inputs.h"
#include "sim/cli/explain/logs.h"
#include "sim/cli/options/options.h"
#include "sim/cli/trace/input.h"
#include "sim/explain/record/inquest.h"

static const char USAGE[] =
    "usage: cclosim import LOG... [OPTIONS]\n"
    "       cclosim import RECORD... [OPTIONS]\n"
    "\n"
    "Turns logs of ACCL's Coyote test, one run after another, into a scenario for `cclosim run`.\n"
    "It enacts the errata of the logs' revision, and `run` exits 1 while the results are wrong.\n"
    "With --expect, `run` exits 0 just when it reproduces the logs.\n"
    "\n"
    "It does the same with the records that libcclo writes under CCLO_RECORD=FILE, for any\n"
    "program. Then it enacts those of the card's errata that the records allow.\n";

static const char EXAMPLES[] = "  cclosim import run1.log run2.log -o report.yaml\n"
                               "  cclosim import run1.log run2.log --expect -o logged.yaml\n"
                               "  cclosim import rank0.jsonl rank1.jsonl -o program.yaml\n"
                               "  cclosim import - < pasted.txt\n";

/* What the user asked for. */
struct wishes {
    const char *path;
    bool expects;
    bool json;
};

/* Says each note, and writes it as a comment in which only printable ASCII remains. */
static void give_notes(FILE *out, const char *lead, const struct notes *notes)
{
    for (uint32_t index = 0; notes && index < notes->count; index++) {
        cli_say("%s: %s", lead, notes->kept[index].text);
        fprintf(out, "# %s: ", lead);
        for (const char *at = notes->kept[index].text; *at; at++) {
            fputc(*at >= ' ' && *at <= '~' ? *at : '?', out);
        }
        fputc('\n', out);
    }
}

static bool write_yaml(const struct scenario *scenario, struct remarks remarks, FILE *out,
                       struct error *error)
{
    give_notes(out, "contradiction", remarks.contradictions);
    give_notes(out, "assumed", remarks.assumptions);
    give_notes(out, "lacking", remarks.gaps);
    return scenario_write(scenario, out, error);
}

static bool write_file(const char *path, const struct contents *yaml, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, path, error)) {
        return false;
    }
    fwrite(yaml->bytes, 1, yaml->length, file.stream);
    return output_finish(&file, error);
}

static void print_json(const struct scenario *scenario, struct remarks remarks, const char *yaml)
{
    yajl_gen json = json_begin();

    json_string(json, "revision", revision_names[scenario->revision]);
    json_number(json, "ranks", scenario->ranks);
    json_number(json, "runs", scenario->run_count);
    json_remarks(json, remarks);
    json_string(json, "scenario", yaml);
    json_end(json);
}

/* With --json, stdout has the report, and that holds the scenario. */
static bool deliver(const struct scenario *scenario, struct remarks remarks,
                    const struct wishes *wishes, struct error *error)
{
    struct contents yaml = {0};
    FILE *const memory = text_stream_open(&yaml.bytes, &yaml.length);

    if (!memory) {
        return FAIL(error, "out of memory");
    }
    bool ok = write_yaml(scenario, remarks, memory, error);

    ok = (fclose(memory) == 0 || FAIL(error, "out of memory")) && ok;
    if (ok && !(wishes->json && strcmp(wishes->path, "-") == 0)) {
        ok = write_file(wishes->path, &yaml, error);
    }
    if (ok && wishes->json) {
        print_json(scenario, remarks, yaml.bytes);
    }
    free(yaml.bytes);
    return ok;
}

static bool stage_program(struct logs *logs, struct staging *staging, struct error *error)
{
    struct fit fit = {0};

    return ((logs_revision(logs, &fit.revision) || fit_logs(logs, &(struct question){0}, &fit)) &&
            staging_create(staging, logs, fit.revision, (struct history){0}, CLAIM_NOTHING)) ||
           FAIL(error, "out of memory");
}

/* Takes over what `explain` supposes of the cards, and leaves out the counters, as it does. */
static bool stage_logged(struct logs *logs, struct staging *staging, struct error *error)
{
    if (logs->contradictions.count > 0) {
        return FAIL(error, "--expect: no run can give logs that contradict themselves: %s",
                    logs->contradictions.kept[0].text);
    }
    struct scenario *const scenario = &staging->scenario;
    struct diagnosis diagnosis;
    const bool ok = diagnose(logs, &(struct question){0}, &diagnosis) &&
                    staging_create(staging, logs, diagnosis.staging.scenario.revision,
                                   diagnosis.staging.history, CLAIM_SYMPTOMS);

    if (ok) {
        scenario->enacts_all = scenario->enacted == diagnosis.blame.base.enacted;
        scenario->enacted = diagnosis.blame.base.enacted;
        for (uint32_t run = 0; run < scenario->run_count; run++) {
            scenario->runs[run].expected.status = logged_status(&diagnosis, run);
        }
    }
    diagnosis_destroy(&diagnosis);
    return ok || FAIL(error, "out of memory");
}

static bool spares_inputs(const struct word_list *paths, const char *output, struct error *error)
{
    for (size_t index = 0; index < paths->count; index++) {
        if (file_is_same(paths->words[index], output)) {
            return FAIL(error, "%s is one of the logs, and would be overwritten", output);
        }
    }
    return true;
}

static bool import_logs(struct logs *logs, const struct wishes *wishes, struct error *error)
{
    struct staging staging = {0};
    const bool ok = logs_have_valid_settings(logs, error) &&
                    (wishes->expects ? stage_logged : stage_program)(logs, &staging, error) &&
                    deliver(&staging.scenario, log_remarks(logs), wishes, error);

    staging_destroy(&staging);
    return ok;
}

static void note_shortfalls(struct records *records, const struct inquest *inquest)
{
    if (!inquest->blame.is_reproduced) {
        notes_add(&records->gaps, "this scenario does not give all that was recorded; `cclosim "
                                  "explain` shows where it differs");
    }
    for (uint32_t run = 0; run < records->run_count; run++) {
        if (inquest->plan.runs[run].outlives_error) {
            notes_add(&records->gaps,
                      "run %u: the program went on after a return code, where a "
                      "scenario's rank stops",
                      run + 1);
        }
    }
}

/* Takes over what `explain` supposes of the cards, and of the ranks' pace. */
static bool import_records(struct records *records, const struct wishes *wishes,
                           struct error *error)
{
    struct inquest inquest;
    bool ok = inquest_fit(&inquest, records, &(struct question){0}, error) &&
              (!wishes->expects || inquest_expect(&inquest) || FAIL(error, "out of memory"));

    if (ok) {
        note_shortfalls(records, &inquest);
        inquest.rehearsal.scenario.enacted = inquest.blame.base.enacted;
        ok = deliver(&inquest.rehearsal.scenario,
                     (struct remarks){&records->assumptions, &records->gaps, NULL}, wishes, error);
    }
    inquest_destroy(&inquest);
    return ok;
}

static enum exit_status import(const struct word_list *paths, const struct wishes *wishes)
{
    struct evidence evidence = {0};
    struct error error;
    const bool ok = spares_inputs(paths, wishes->path, &error) &&
                    evidence_read(paths, &evidence, &error) &&
                    (evidence.has_records ? import_records(&evidence.records, wishes, &error)
                                          : import_logs(&evidence.logs, wishes, &error));

    if (!ok) {
        cli_say("%s", error.text);
    }
    evidence_destroy(&evidence);
    return ok ? EXIT_OK : EXIT_USAGE;
}

enum exit_status import_command(int argc, char **argv)
{
    struct word_list paths = {0};
    const char *output = "-";
    uint64_t expects = 0;
    uint64_t json = 0;
    const struct option_spec operand =
        words_option("LOG", "LOG", "a log of ACCL's, or a record of libcclo", &paths);
    const struct option_spec options[] = {
        with_letter('o',
                    text_option("output", "FILE", "write the scenario there (stdout)", &output)),
        flag_option("expect", "expect the logged values and status, not right results", &expects),
        flag_option("json", "report as JSON, with the scenario as a text", &json),
        {0},
    };
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED && !cli_refuses_captures(paths.words, paths.count)) {
        status = import(&paths, &(struct wishes){output, expects, json});
    }
    free(paths.words);
    return status;
}
