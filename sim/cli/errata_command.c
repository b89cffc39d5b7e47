/* `cclosim errata` */
#include <string.h>

#include "model/errata/errata.h"
#include "sim/cli/cli.h"
#include "sim/cli/json.h"
#include "sim/cli/options/options.h"

enum {
    LINE_COLUMNS = 100,
    LABEL_COLUMNS = 13,
};

static const char usage[] =
    "usage: cclosim errata [NAME] [OPTIONS]\n\n"
    "Lists the faults of ACCL's real design. With a NAME, it also gives the calls that meet that\n"
    "fault, and a way round it.\n";

static const char examples[] = "  cclosim errata\n"
                               "  cclosim errata --revision main --json\n"
                               "  cclosim errata flat-reduce-writes-host-spare\n";

/* Prints the text beside its label, in as many lines as it takes. */
static void print_field(const char *label, const char *text)
{
    int column = printf("  %-*s", LABEL_COLUMNS - 3, label);

    while (*text) {
        const int length = (int)strcspn(text, " ");

        if (column + 1 + length > LINE_COLUMNS) {
            column = printf("\n%*s", LABEL_COLUMNS - 1, "") - 1;
        }
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    printf("\n");
}

static void print_entry(const struct erratum_entry *entry, bool in_full)
{
    const char *separator = " (in ";

    printf("%s", entry->name);
    for (enum revision revision = 0; revision < REVISION_COUNT; revision++) {
        if (entry->is_in[revision]) {
            printf("%s%s", separator, revision_names[revision]);
            separator = " and ";
        }
    }
    printf("%s)\n", entry->can_be_enacted ? "; can be enacted" : "");
    if (in_full) {
        print_field("when", entry->condition);
    }
    print_field("outcome", entry->outcome);
    print_field("cause", entry->cause);
    if (in_full) {
        print_field("way round", entry->way_round);
    }
}

static void print_text(errata_set shown, bool in_full)
{
    const char *gap = "";

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(shown, erratum)) {
            printf("%s", gap);
            print_entry(&errata[erratum], in_full);
            gap = "\n";
        }
    }
}

static void add_entry(yajl_gen json, const struct erratum_entry *entry)
{
    json_object(json, NULL);
    json_string(json, "name", entry->name);
    json_array(json, "revisions");
    for (enum revision revision = 0; revision < REVISION_COUNT; revision++) {
        if (entry->is_in[revision]) {
            json_string(json, NULL, revision_names[revision]);
        }
    }
    yajl_gen_array_close(json);
    json_boolean(json, "can_be_enacted", entry->can_be_enacted);
    json_string(json, "condition", entry->condition);
    json_string(json, "outcome", entry->outcome);
    json_string(json, "cause", entry->cause);
    json_string(json, "way_round", entry->way_round);
    yajl_gen_map_close(json);
}

static void print_json(errata_set shown)
{
    yajl_gen json = json_begin();

    json_array(json, "errata");
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(shown, erratum)) {
            add_entry(json, &errata[erratum]);
        }
    }
    yajl_gen_array_close(json);
    json_end(json);
}

/* A NULL name stands for any, and so does the revision REVISION_COUNT. */
static bool choose(const char *name, uint64_t revision, errata_set *shown, struct error *error)
{
    enum erratum named = ERRATUM_COUNT;

    if (name && !erratum_parse(name, &named, error)) {
        return false;
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if ((!name || erratum == named) &&
            (revision == REVISION_COUNT || errata[erratum].is_in[revision])) {
            *shown |= erratum_bit(erratum);
        }
    }
    return *shown != 0 || FAIL(error, "%s is not in %s; leave out --revision to see it",
                               errata[named].name, revision_names[revision]);
}

enum exit_status errata_command(int argc, char **argv)
{
    const char *name = NULL;
    uint64_t revision = REVISION_COUNT;
    uint64_t json = 0;
    const struct option_spec operand = optional(text_option("NAME", "NAME", "an erratum", &name));
    const struct option_spec options[] = {
        choice_option("revision", "list only the faults of this revision of ACCL", &revision,
                      revision_names),
        flag_option("json", "print every detail as JSON", &json),
        {0},
    };
    const struct command_line line = {usage, examples, options, &operand};
    const enum parse_result parsed = options_parse(&line, argc, argv);
    errata_set shown = 0;
    struct error error;

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    if (!choose(name, revision, &shown, &error)) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    if (json) {
        print_json(shown);
    } else {
        print_text(shown, name != NULL);
    }
    return EXIT_OK;
}
