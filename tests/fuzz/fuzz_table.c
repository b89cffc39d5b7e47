/* Tables of numbers: read, written back, and judged as the result of a call on themselves. */
#include "sim/verify/candidates.h"
#include "tests/fuzz/readers.h"

enum {
    MOST_JUDGED_CELLS = 16 /* more are only slower */
};

static struct contents csv_of(const struct table *table, enum cclo_type type, void *elements)
{
    struct contents text;
    FILE *const out = open_text(&text);

    table_write_csv(out, type, elements, table->cells.count, table->columns);
    fclose(out);
    free(elements);
    return text;
}

static void write_back(const struct table *table, enum cclo_type type)
{
    struct error error = {""};
    void *elements = table_elements(table, type, &error);
    struct table again;

    if (is_taken(elements != NULL, &error)) {
        const struct contents text = csv_of(table, type, elements);

        assert_read(table_read(file_of(&text), &again, &error), &error);
        elements = table_elements(&again, type, &error);
        assert_read(elements != NULL, &error);
        assert_same_text(text, csv_of(&again, type, elements));
        table_destroy(&again);
    }
}

static void judge(const char *path, const struct table *observed, enum cclo_type type)
{
    const struct input_files files = {.paths = &path, .count = 1, .ranks = 3};
    struct inputs inputs;
    struct claim claim = {.call = {.operation = OP_ALLREDUCE, .type = type},
                          .ranks = files.ranks,
                          .inputs = &inputs,
                          .observed = observed};
    struct verification verification;
    struct candidates candidates = {0};
    struct error error = {""};

    if (!is_taken(inputs_load(&files, &claim.call, &inputs, &error), &error)) {
        return;
    }
    if (is_taken(verify(&claim, &verification, &error), &error)) {
        candidates_find(&verification, &candidates);
    }
    free(candidates.list.items);
    verification_destroy(&verification);
    inputs_destroy(&inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const enum cclo_type types[] = {CCLO_FLOAT16, CCLO_FLOAT32, CCLO_FLOAT64, CCLO_INT32,
                                           CCLO_INT64};
    const enum cclo_type type = types[length % ARRAY_LENGTH(types)];
    const char *const path = fuzz_file(bytes, length);
    struct table table;
    struct error error = {""};

    if (is_taken(table_read(path, &table, &error), &error)) {
        assert(table.columns > 0 && table.cells.count % table.columns == 0);
        if (table.cells.count <= MOST_JUDGED_CELLS) {
            judge(path, &table, type);
        }
        write_back(&table, type);
        table_destroy(&table);
    }
    return 0;
}
