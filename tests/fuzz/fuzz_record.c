/* libcclo's records, through `explain` and `import`. */
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/explain/record/records.h"
#include "tests/fuzz/command.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutator.h"

enum {
    MOST_SIMULATED_RANKS = 8,
    MOST_SIMULATED_ELEMENTS = 8 * KIB, /* in all calls */
    KEY_BYTES = 6,
};

/* The number after `from`, and perhaps each later one with the same key and value. */
static void change_number(const char *text, const char *from, struct random *random, FILE *out)
{
    const char *const digits = from + strcspn(from, "0123456789");
    char *end = NULL;
    const uint64_t number = other_number(random, strtoull(digits, &end, 10));
    const size_t key_bytes = min64((size_t)(digits - text), KEY_BYTES);
    const size_t bytes = key_bytes + (size_t)(end - digits);
    const char *match = digits - key_bytes;
    const bool is_everywhere = bytes > 0 && random_below(random, 2);

    while (match) {
        fprintf(out, "%.*s%" PRIu64, (int)(match - text) + (int)key_bytes, text, number);
        text = match + bytes;
        match = is_everywhere ? memmem(text, strlen(text), digits - key_bytes, bytes) : NULL;
    }
    fputs(text, out);
}

/* Drops the line after `from`, or puts a copy of another before it, or both. */
static void change_line(const char *text, const char *from, struct random *random, FILE *out)
{
    const char *const line = strchrnul(from, '\n');
    const char *const other = strchrnul(text + random_below(random, (uint32_t)strlen(text)), '\n');
    const uint32_t choice = random_below(random, 3);

    fwrite(text, 1, (size_t)(line - text), out);
    if (choice > 0 && *other) {
        fprintf(out, "\n%.*s", (int)strcspn(other + 1, "\n"), other + 1);
    }
    fputs(choice < 2 && *line ? strchrnul(line + 1, '\n') : line, out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    struct random random = random_from(seed);
    struct contents changed = {0};

    if (random_below(&random, 3) == 0) {
        return LLVMFuzzerMutate(bytes, length, room);
    }
    char *const text = strndup((const char *)bytes, length);
    const char *const from = text + random_below(&random, (uint32_t)strlen(text));
    FILE *const out = open_memstream(&changed.bytes, &changed.length);

    (random_below(&random, 3) ? change_number : change_line)(text, from, &random, out);
    fclose(out);
    length = min64(changed.length, room);
    memcpy(bytes, changed.bytes, length);
    free(changed.bytes);
    free(text);
    return length;
}

/* A few bytes can rightly ask for hours of simulation. */
static bool is_much_work(const struct records *records)
{
    uint64_t elements = 0;

    for (size_t index = 0; index < records->sessions.count; index++) {
        const struct session *const session = &records->sessions.items[index];

        for (size_t call = 0; call < session->calls.count; call++) {
            elements += session->calls.items[call].call.count;
        }
    }
    return records->ranks > MOST_SIMULATED_RANKS || elements > MOST_SIMULATED_ELEMENTS;
}

/* A search among the errata takes a hundred simulations, so most inputs are spared it. */
static void use(const char *path, size_t choice)
{
    if (choice % 31 == 0) {
        fuzz_command(import_command, "%s", path);
    } else {
        fuzz_command(explain_command, "%s%s%s", path, choice % 2 ? " --json" : "",
                     choice % 31 == 1 ? "" : " --enact none");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *const text = strndup((const char *)bytes, length);
    struct records records = {0};
    struct error error = {""};

    if (is_record_text(text)) {
        const bool is_read =
            records_add(&records, "record", text, &error) && records_finish(&records, &error);

        assert(is_read || error.text[0]);
        if (is_read && !is_much_work(&records)) {
            use(fuzz_file(bytes, strnlen((const char *)bytes, length)), length);
        }
    }
    records_destroy(&records);
    free(text);
    return 0;
}
