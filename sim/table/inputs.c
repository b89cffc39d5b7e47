#include "sim/table/inputs.h"

#include <stdlib.h>
#include <string.h>

uint32_t source_blocks(const struct job_call *call, uint32_t ranks)
{
    const struct job_call unit = {.operation = call->operation, .count = 1};

    return (uint32_t)max64(shape_of(&unit, 0, ranks).source, 1);
}

static bool read_tables(const struct input_files *files, struct table *tables, struct error *error)
{
    for (size_t index = 0; index < files->count; index++) {
        if (!table_read(files->paths[index], &tables[index], error)) {
            return false;
        }
        if (tables[index].cells.count != tables[0].cells.count) {
            return FAIL(error, "%s has %s number%s, but %s has %s; each rank needs as many",
                        tables[index].name, grouped(tables[index].cells.count).text,
                        plural(tables[index].cells.count), tables[0].name,
                        grouped(tables[0].cells.count).text);
        }
    }
    return true;
}

static bool find_count(const struct input_files *files, const struct table *table,
                       struct job_call *call, struct error *error)
{
    const uint32_t blocks = source_blocks(call, files->ranks);
    const size_t count = table->cells.count / blocks;

    if (table->cells.count % blocks != 0) {
        return FAIL(error,
                    "%s has %s numbers, which %s cannot cut into equal blocks for --ranks %u",
                    table->name, grouped(table->cells.count).text, job_call_name(call), blocks);
    }
    if (files->has_count && call->count != count) {
        return FAIL(error,
                    "--count %u does not fit %s: its %s numbers make a count of %zu for %s on %u "
                    "rank%s. Leave --count out",
                    call->count, table->name, grouped(table->cells.count).text, count,
                    job_call_name(call), files->ranks, plural(files->ranks));
    }
    call->count = (uint32_t)count;
    return true;
}

static bool keep_type(const struct input_files *files, const struct table *tables,
                      enum cclo_type type, struct inputs *inputs, struct error *error)
{
    inputs->is_type_assumed = !files->is_type_stated;
    for (const struct table *table = tables; table < tables + files->count; table++) {
        if (inputs->is_type_assumed && !table_check_whole_numbers(table, error)) {
            return false;
        }
        if (!inputs->warning.text[0]) {
            table_warn_of_lost_digits(table, type, &inputs->warning);
        }
    }
    return true;
}

static bool find_type(const struct input_files *files, const struct table *tables,
                      enum cclo_type *type, struct inputs *inputs, struct error *error)
{
    const struct table *stating = NULL;

    for (const struct table *table = tables; table < tables + files->count; table++) {
        if (stating && table->stated_type && table->type != stating->type) {
            return FAIL(error, "%s holds %s, but %s holds %s; choose with --dtype", stating->name,
                        stating->stated_type, table->name, table->stated_type);
        }
        stating = table->stated_type ? table : stating;
    }
    if (!stating) {
        return keep_type(files, tables, *type, inputs, error);
    }
    *type = stating->type;
    if (strcmp(stating->stated_type, cclo_type_name(*type)) != 0) {
        error_set(&inputs->warning,
                  "%s holds %s, which is taken as %s, so sums may differ from its own",
                  stating->name, stating->stated_type, cclo_type_name(*type));
    }
    return true;
}

static bool convert(const struct input_files *files, const struct table *tables,
                    enum cclo_type type, struct inputs *inputs, struct error *error)
{
    inputs->elements = tables[0].cells.count;
    inputs->columns = tables[0].columns;
    for (; inputs->tables < files->count; inputs->tables++) {
        const struct table *const table = &tables[inputs->tables];

        inputs->precisions[inputs->tables] = table_precision(table);
        inputs->given[inputs->tables] = table_elements(table, type, error);
        if (!inputs->given[inputs->tables]) {
            return false;
        }
        if (table->warning.text[0]) {
            inputs->warning = table->warning;
        }
    }
    for (size_t rank = files->count; rank < files->ranks; rank++) {
        inputs->given[rank] = inputs->given[0];
        inputs->precisions[rank] = inputs->precisions[0];
    }
    return true;
}

bool inputs_load(const struct input_files *files, struct job_call *call, struct inputs *inputs,
                 struct error *error)
{
    *inputs = (struct inputs){0};
    if (!job_call_has_data(call)) {
        return FAIL(error, "%s has no data, so it takes no --input", job_call_name(call));
    }
    if (files->count != 1 && files->count != files->ranks) {
        return FAIL(error,
                    "--input is given %zu times for %u rank%s; give it once, or once for each",
                    files->count, files->ranks, plural(files->ranks));
    }
    struct table *const tables = calloc(files->count, sizeof *tables);

    inputs->given = calloc(files->ranks, sizeof *inputs->given);
    inputs->precisions = calloc(files->ranks, sizeof *inputs->precisions);
    const bool ok =
        ((tables && inputs->given && inputs->precisions) || FAIL(error, "out of memory")) &&
        read_tables(files, tables, error) && find_count(files, &tables[0], call, error) &&
        (files->has_type || find_type(files, tables, &call->type, inputs, error)) &&
        convert(files, tables, call->type, inputs, error);

    for (size_t index = 0; tables && index < files->count; index++) {
        table_destroy(&tables[index]);
    }
    free(tables);
    if (!ok) {
        inputs_destroy(inputs);
        return false;
    }
    call->input = (struct input){.kind = INPUT_GIVEN, .given = inputs->given};
    return true;
}

void inputs_destroy(struct inputs *inputs)
{
    for (size_t index = 0; index < inputs->tables; index++) {
        free((void *)inputs->given[index]);
    }
    free(inputs->given);
    free(inputs->precisions);
    *inputs = (struct inputs){0};
}
