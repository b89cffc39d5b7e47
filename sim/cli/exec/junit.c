#include "sim/cli/exec/junit.h"

#include <inttypes.h>
#include <string.h>

#include "core/output.h"
#include "core/text.h"
#include "sim/xml.h"

bool exec_junit_check(const char *written, const struct serving_values *values, const char *program,
                      struct error *error)
{
    if (!written[0] || strcmp(written, "-") == 0) {
        return FAIL(error, "--junit needs a file; stdout is for the ranks");
    }
    return option_spares("junit", written, program, error) &&
           option_spares("junit", written, values->trace, error) &&
           option_spares("junit", written, values->algorithm_path, error) &&
           network_options_spare(&values->network, written, error) &&
           engine_options_spare(&values->engines, written, error) &&
           watch_options_spare(&values->watch, written, error) &&
           output_is_possible(written, error);
}

/* Without its folder, whose dots Jenkins would take for packages. */
static void write_program(FILE *out, const struct exec_case *outcome)
{
    const char *const name = basename(outcome->command[0]);

    xml_write_value(out, name, strlen(name));
}

static void open_case(FILE *out, const struct exec_case *outcome, uint64_t ranks)
{
    fputs("    <testcase classname=\"", out);
    write_program(out, outcome);
    fputs("\" name=\"", out);
    for (char *const *word = outcome->command; *word; word++) {
        xml_write_value(out, *word, strlen(*word));
        fputc(' ', out);
    }
    fprintf(out, "on %" PRIu64 " rank%s\" time=\"%.3f\">\n", ranks, plural(ranks),
            outcome->seconds);
}

static void write_messages(FILE *out, const struct exec_case *outcome, bool has_failed)
{
    const char *const messages = cli_recent_words();

    if (has_failed) {
        const struct error last = cli_last_words();

        fprintf(out, "      <failure type=\"%s\" message=\"", outcome->status);
        xml_write_value(out, last.text, strcspn(last.text, "\n"));
        fputs("\">", out);
        xml_write_text(out, messages);
        fputs("</failure>\n", out);
    } else if (messages[0]) {
        fputs("      <system-err>", out);
        xml_write_text(out, messages);
        fputs("</system-err>\n", out);
    }
}

bool exec_junit_write(const char *path, const struct hosting *hosting,
                      const struct exec_case *outcome, struct error *error)
{
    const bool has_failed = strcmp(outcome->status, "ok") != 0;
    struct output_file file;
    struct error totals;

    if (!output_open(&file, path, error)) {
        return false;
    }
    FILE *const out = file.stream;

    error_set(&totals, "tests=\"1\" failures=\"%d\" errors=\"0\" time=\"%.3f\"", has_failed,
              outcome->seconds);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    fprintf(out, "<testsuites name=\"cclosim\" %s>\n  <testsuite name=\"", totals.text);
    write_program(out, outcome);
    fprintf(out, "\" %s skipped=\"0\">\n", totals.text);
    open_case(out, outcome, hosting->values->ranks);
    write_messages(out, outcome, has_failed);
    fprintf(out, "      <system-out>status %s, digest %s</system-out>\n", outcome->status,
            hex_digest(server_summary(hosting->server)->digest).text);
    fputs("    </testcase>\n  </testsuite>\n</testsuites>\n", out);
    return output_finish(&file, error);
}
