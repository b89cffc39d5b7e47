/* `cclosim explain` */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/explain/inputs.h"
#include "sim/cli/explain/logs.h"
#include "sim/cli/explain/records.h"
#include "sim/cli/explain/trace.h"
#include "sim/cli/options/options.h"
#include "sim/cli/trace/input.h"

static const char USAGE[] =
    "usage: cclosim explain LOG... [OPTIONS]\n"
    "       cclosim explain RECORD... [OPTIONS]\n"
    "       cclosim explain FILE.trace [--run N] [--rank N] [--call N] [--element N] [--json]\n"
    "\n"
    "Reads logs of ACCL's Coyote test as people post them, one run after another, simulates\n"
    "those runs, and sets each logged value beside ours. If all match, it names the errata that\n"
    "the symptoms need, and tells the chain of events. If not, the exit status is 1.\n"
    "\n"
    "It does the same with the records that libcclo writes under CCLO_RECORD=FILE, for any\n"
    "program, and says who waits for whom in a hang.\n"
    "\n"
    "Given a trace, it follows a wrong element back to the first bad move. The options below are\n"
    "for logs and records; `cclosim explain FILE.trace --help` has those for a trace.\n";

static const char EXAMPLES[] = "  cclosim explain run1.log run2.log\n"
                               "  cclosim explain rank0.out rank0.err --revision a0ba7ea --json\n"
                               "  cclosim explain rank0.jsonl rank1.jsonl\n"
                               "  cclosim explain run.trace\n";

static enum exit_status explain_logs(struct logs *logs, const struct question *question, bool json)
{
    struct diagnosis diagnosis;
    enum exit_status status = EXIT_NO_ROOM;

    if (!diagnose(logs, question, &diagnosis)) {
        cli_say("out of memory");
    } else if (!diagnosis.has_symptoms) {
        cli_say("the logs have nothing to explain: no test result, and no dump of the "
                "communicator or the rx buffers after a test");
        status = EXIT_USAGE;
    } else {
        if (json) {
            diagnosis_print_json(&diagnosis);
        } else {
            diagnosis_print_text(&diagnosis);
        }
        status = diagnosis.blame.is_reproduced ? EXIT_OK : EXIT_FAILED;
    }
    diagnosis_destroy(&diagnosis);
    return status;
}

static enum exit_status explain_records(struct records *records, const struct question *question,
                                        bool json)
{
    struct inquest inquest;
    struct error error;
    enum exit_status status = EXIT_NO_ROOM;

    if (!inquest_fit(&inquest, records, question, &error)) {
        cli_say("%s", error.text);
        status = EXIT_USAGE;
    } else if (!inquest_blame(&inquest)) {
        cli_say("out of memory");
    } else {
        (json ? inquest_print_json : inquest_print_text)(&inquest);
        status = inquest.blame.is_reproduced ? EXIT_OK : EXIT_FAILED;
    }
    inquest_destroy(&inquest);
    return status;
}

static enum exit_status read_and_explain(const struct word_list *paths,
                                         const struct question *question, bool json)
{
    struct evidence evidence = {0};
    struct error error;
    errata_set enacted = 0;
    enum exit_status status = EXIT_USAGE;

    if (question->enacted &&
        !errata_parse_enacted(question->enacted, question->revision, &enacted, &error)) {
        cli_say("--enact: %s", error.text);
    } else if (!evidence_read(paths, &evidence, &error)) {
        cli_say("%s", error.text);
    } else if (evidence.has_records) {
        status = explain_records(&evidence.records, question, json);
    } else {
        status = explain_logs(&evidence.logs, question, json);
    }
    evidence_destroy(&evidence);
    return status;
}

static enum exit_status explain_logs_command(int argc, char **argv)
{
    struct word_list paths = {0};
    struct question question = {0};
    uint64_t revision = REVISION_COUNT;
    uint64_t json = 0;
    const struct option_spec operand =
        words_option("LOG", "LOG", "a log of ACCL's, or a record of libcclo", &paths);
    const struct option_spec options[] = {
        choice_option("revision", "whose errata the cards have (their commit, or try each)",
                      &revision, revision_names),
        text_option("enact", "NAME,...", "the errata that they have, if some are patched (all)",
                    &question.enacted),
        flag_option("json", "report as JSON", &json),
        {0},
    };
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (revision != REVISION_COUNT) {
        question.has_revision = true;
        question.revision = (enum revision)revision;
    }
    if (parsed == PARSED && !cli_refuses_captures(paths.words, paths.count)) {
        status = read_and_explain(&paths, &question, json);
    }
    free(paths.words);
    return status;
}

enum exit_status explain_command(int argc, char **argv)
{
    for (int index = 0; index < argc; index++) {
        /* Of a file that is only named as a trace, the reader of traces says what is wrong. */
        if (is_trace_file(argv[index]) || path_has_ending(argv[index], ".trace")) {
            return explain_trace_command(argc, argv);
        }
    }
    return explain_logs_command(argc, argv);
}
