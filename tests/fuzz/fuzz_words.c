/* What is typed on a command line, and a sweep's journal. The first word says which it is. */
#include <xxhash.h>

#include "net/fault_text.h"
#include "net/graph.h"
#include "sim/advice/notation.h"
#include "sim/ranges.h"
#include "sim/settings.h"
#include "sim/sweep/journal.h"
#include "tests/fuzz/readers.h"

enum {
    RANKS = 8,
    CYCLE_PERIOD = 4000,
};

static void try_number(const char *text)
{
    uint64_t number = 0;
    uint64_t again = 0;
    uint32_t word = 0;
    uint32_t word_again = 0;
    struct error error = {""};

    assert(!parse_whole(text, &number) ||
           (parse_size(size_text(number).text, &again) && again == number));
    assert(!parse_time(text, CYCLE_PERIOD, &number) ||
           (parse_time(time_text(number).text, 0, &again) && again == number));
    assert(!chance_parse(text, &word) ||
           (chance_parse(chance_text(word).text, &word_again) && word_again == word));
    assert(!is_taken(rate_parse(text, &word, &error), &error) ||
           (rate_parse(rate_text(word).text, &word_again, &error) && word_again == word));
    number = 0;
    again = NEVER;
    assert(!parse_cycles(text, &number, &again) || number <= again);
}

static void try_ranks(const char *text)
{
    struct rank_choice set;
    struct rank_choice again;
    struct contents written;
    struct error error = {""};

    if (is_taken(parse_ranks(text, RANKS, &set, &error), &error)) {
        FILE *const out = open_text(&written);

        write_ranks(&set, RANKS, out);
        fclose(out);
        assert_read(parse_ranks(written.bytes, RANKS, &again, &error), &error);
        assert(memcmp(set.has, again.has, sizeof set.has) == 0);
        free(written.bytes);
    }
}

static void try_axis(const char *text)
{
    for (enum axis_kind kind = AXIS_FILES; kind <= AXIS_TIMES; kind++) {
        struct sweep_axis axis = {.kind = kind};
        struct error error = {""};

        if (is_taken(axis_add(&axis, text, &error), &error)) {
            const bool is_real = axis_real(&axis, axis.values.count - 1, &(double){0});

            assert(is_real || !axis_is_whole(&axis));
        }
        axis_destroy(&axis);
    }
}

static void try_mix(const char *text)
{
    const struct call_values usual = {.each[CALL_WIRE_DTYPE] = SAME_WIRE_TYPE};
    struct mix_call call;
    struct error error = {""};

    if (notation_names_call(text) &&
        is_taken(notation_read(text, &usual, RANKS, &call, &error), &error)) {
        assert(call.times > 0 && call.call.root < RANKS);
        assert(notation_names_call(notation_of(&call).text));
    }
}

static void try_fault(const char *text)
{
    struct fault fault;
    struct error error = {""};

    if (is_taken(fault_parse(text, &fault, &error), &error)) {
        const struct fault_text written = fault_text(&fault);

        assert_read(fault_parse(written.text, &fault, &error), &error);
        assert(strcmp(written.text, fault_text(&fault).text) == 0);
    }
}

static void try_setting(const char *text)
{
    struct cluster_config config = cluster_default_config(RANKS);
    struct error error = {""};

    is_taken(settings_assign(&config, text, &error) && settings_check(&config, &error), &error);
}

static void try_errata(const char *text)
{
    errata_set set = 0;
    struct error error = {""};

    is_taken(errata_parse_enacted(text, REVISION_MAIN, &set, &error), &error);
}

/* The text is a line after its checksum, and then what stands in the file as it is. */
static void try_journal(const char *text)
{
    struct point point = {.key = 1};
    struct sweep sweep = {.points = {&point, 1, 1}};
    struct journal journal;
    struct contents file;
    struct error error;
    FILE *const out = open_text(&file);

    fprintf(out, "cclosim sweep journal 1\n%s %s",
            hex_digest(XXH64(text, strcspn(text, "\r\n"), 0)).text, text);
    fclose(out);
    assert_read(journal_open(&journal, file_of(&file), &sweep, &error), &error);
    assert(!point.is_done || point.result.measurement.status <= RUN_ERROR);
    journal_close(&journal);
    free(file.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const struct {
        const char *lead;
        void (*read)(const char *text);
    } readers[] = {
        {"number ", try_number}, {"ranks ", try_ranks},     {"axis ", try_axis},
        {"mix ", try_mix},       {"fault ", try_fault},     {"set ", try_setting},
        {"enact ", try_errata},  {"journal ", try_journal},
    };
    char *const text = strndup((const char *)bytes, length);

    for (size_t index = 0; index < ARRAY_LENGTH(readers); index++) {
        const char *const lead = readers[index].lead;

        if (strncmp(text, lead, strlen(lead)) == 0) {
            readers[index].read(text + strlen(lead));
        }
    }
    free(text);
    return 0;
}
