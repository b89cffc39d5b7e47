/* Writes algorithms as MSCCL's solver does, with its numbering of addresses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/definition.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

struct solver_chunk {
    uint32_t pre;
    uint32_t post; /* or ALL_GPUS */
    uint32_t address;
};

static uint32_t chunk_count(const struct algorithm_shape *shape)
{
    if (shape->operation == OP_ALLTOALL || shape->operation == OP_REDUCE_SCATTER) {
        return shape->gpus * shape->gpus;
    }
    return shape->operation == OP_BCAST ? 1 : shape->gpus;
}

static struct solver_chunk chunk_at(const struct algorithm_shape *shape, uint32_t index)
{
    const enum operation operation = shape->operation;
    struct solver_chunk chunk = {
        .pre = spreads_from_root(operation) ? shape->root : index % shape->gpus,
        .post = ALL_GPUS,
        .address = has_reduction(operation) ? index / shape->gpus : index,
    };

    if (operation == OP_ALLTOALL || operation == OP_REDUCE_SCATTER) {
        chunk.post = index / shape->gpus;
    } else if (has_root(operation) && operation != OP_BCAST) {
        chunk.post = operation == OP_SCATTER ? index : shape->root;
    }
    return chunk;
}

static void write_addresses(const struct algorithm_shape *shape, uint32_t rank, bool is_output,
                            FILE *out)
{
    uint32_t next = 0;

    for (uint32_t index = 0; index < chunk_count(shape); index++) {
        const struct solver_chunk chunk = chunk_at(shape, index);
        const uint32_t holder = is_output ? chunk.post : chunk.pre;

        for (uint32_t address = chunk.address * shape->count;
             (holder == rank || holder == ALL_GPUS) && address >= next &&
             address < (chunk.address + 1) * shape->count;
             address++) {
            fprintf(out, "%s%u", next ? ", " : "", address);
            next = address + 1;
        }
    }
}

static void write_map(const struct algorithm_shape *shape, bool is_output, FILE *out)
{
    fprintf(out, "\"%s_map\": {", is_output ? "output" : "input");
    for (uint32_t rank = 0; rank < shape->gpus; rank++) {
        fprintf(out, "%s\"%u\": [", rank ? ", " : "", rank);
        write_addresses(shape, rank, is_output, out);
        fputs("]", out);
    }
    fputs("}, ", out);
}

static void write_collective(const struct algorithm_shape *shape, FILE *out)
{
    fprintf(out, "\"collective\": {\"name\": \"Test\", \"nodes\": %u, \"chunks\": [", shape->gpus);
    for (uint32_t index = 0; index < chunk_count(shape); index++) {
        const struct solver_chunk chunk = chunk_at(shape, index);

        fprintf(out, "%s{\"pre\": [%u], \"post\": [%u", index ? ", " : "", chunk.pre,
                chunk.post == ALL_GPUS ? 0 : chunk.post);
        for (uint32_t rank = 1; chunk.post == ALL_GPUS && rank < shape->gpus; rank++) {
            fprintf(out, ", %u", rank);
        }
        fprintf(out, "], \"addr\": %u}", chunk.address);
    }
    fputs("], \"runtime_name\": \"custom\"}, ", out);
}

static void write_steps(const char *steps, FILE *out)
{
    const char *joint = "";

    fputs("\"steps\": [{\"sends\": [", out);
    for (steps += strspn(steps, " "); *steps; steps += strspn(steps, " ")) {
        if (*steps == ';') {
            fputs("]}, {\"sends\": [", out);
            joint = "";
            steps++;
            continue;
        }
        fprintf(out, "%s\n[", joint);
        for (; *steps && !strchr(" ;", *steps); steps++) {
            fputc(strchr(":>", *steps) ? ',' : *steps, out);
        }
        fputs("]", out);
        joint = ",";
    }
    fputs("]}]", out);
}

char *solver_json(struct algorithm_shape shape, const char *steps)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    assert_non_null(out);
    fprintf(out,
            "{\"msccl_type\": \"algorithm\", \"name\": \"test\", \"instance\": {\"chunks\": %u}, ",
            shape.count);
    write_map(&shape, false, out);
    write_map(&shape, true, out);
    write_collective(&shape, out);
    write_steps(steps, out);
    fputs("}\n", out);
    assert_int_equal(fclose(out), 0);
    return text;
}
