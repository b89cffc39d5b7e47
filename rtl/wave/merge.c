#include "rtl/wave/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rtl/wave/vcd_reader.h"

struct source {
    const struct wave_part *part;
    struct vcd_reader *reader;
    uint32_t first_signal; /* the merged number of its signal 0 */
    picoseconds time;      /* of its next changes, or NEVER */
};

struct merge {
    struct source *sources;
    size_t count;
    struct wave_writer *writer;
    bool has_values;
};

static bool blame(const struct source *source, const struct error *cause, struct error *error)
{
    return FAIL(error, "cannot read the waveform of rank %" PRIu32 "'s %s: %s", source->part->rank,
                source->part->role, cause->text);
}

/* Passes on the source's changes up to its next time. */
static bool copy_changes(struct merge *merge, struct source *source, struct error *error)
{
    struct change change;
    struct error cause;
    enum vcd_item item = VCD_END;

    while ((item = vcd_reader_next(source->reader, &change, &cause)) == VCD_CHANGE) {
        change.signal += source->first_signal;
        merge->writer->change(merge->writer, &change);
        merge->has_values = true;
    }
    source->time = item == VCD_TIME ? vcd_reader_time(source->reader) : NEVER;
    return item != VCD_ERROR || blame(source, &cause, error);
}

static bool open_sources(struct merge *merge, const struct wave_part *parts, struct error *error)
{
    uint32_t signal_count = 0;

    for (size_t i = 0; i < merge->count; i++) {
        struct source *const source = &merge->sources[i];
        struct error cause;

        source->part = &parts[i];
        source->first_signal = signal_count;
        rewind(parts[i].stream);
        source->reader = vcd_reader_open(parts[i].stream, &cause);
        if (!source->reader) {
            return blame(source, &cause, error);
        }
        signal_count += vcd_reader_header(source->reader).signal_count;

        /* No change comes before the first time, so this only finds that. */
        if (!copy_changes(merge, source, error)) {
            return false;
        }
    }
    return true;
}

static void begin_scope(struct wave_writer *writer, const char *name)
{
    writer->declare(writer,
                    &(struct declaration){.kind = DECLARE_SCOPE, .type = "module", .name = name});
}

static void end_scope(struct wave_writer *writer)
{
    writer->declare(writer, &(struct declaration){.kind = DECLARE_SCOPE_END});
}

static void declare_source(struct wave_writer *writer, const struct source *source)
{
    const struct vcd_header header = vcd_reader_header(source->reader);

    if (header.signal_count == 0) {
        return;
    }
    begin_scope(writer, source->part->role);
    for (size_t i = 0; i < header.declaration_count; i++) {
        struct declaration declaration = header.declarations[i];

        declaration.signal += source->first_signal;
        writer->declare(writer, &declaration);
    }
    end_scope(writer);
}

static void declare_ranks(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count;) {
        const uint32_t rank = merge->sources[i].part->rank;
        char name[sizeof "rank4294967295"];

        snprintf(name, sizeof name, "rank%" PRIu32, rank);
        begin_scope(merge->writer, name);
        for (; i < merge->count && merge->sources[i].part->rank == rank; i++) {
            declare_source(merge->writer, &merge->sources[i]);
        }
        end_scope(merge->writer);
    }
}

static picoseconds next_time(const struct merge *merge)
{
    picoseconds time = NEVER;

    for (size_t i = 0; i < merge->count; i++) {
        time = min64(time, merge->sources[i].time);
    }
    return time;
}

static bool copy_all_changes(struct merge *merge, struct error *error)
{
    for (picoseconds time = next_time(merge); time != NEVER && !merge->writer->failure;
         time = next_time(merge)) {
        merge->writer->advance(merge->writer, time);
        for (size_t i = 0; i < merge->count; i++) {
            while (merge->sources[i].time == time) {
                if (!copy_changes(merge, &merge->sources[i], error)) {
                    return false;
                }
            }
        }
    }
    return true;
}

enum merge_result wave_merge(const struct wave_part *parts, size_t count,
                             struct wave_writer *writer, struct error *error)
{
    struct merge merge = {
        .sources = calloc(count + 1, sizeof *merge.sources),
        .count = count,
        .writer = writer,
    };

    if (!merge.sources) {
        error_set(error, "out of memory");
        return MERGE_ERROR;
    }
    bool ok = open_sources(&merge, parts, error);

    if (ok) {
        declare_ranks(&merge);
        ok = copy_all_changes(&merge, error);
    }
    for (size_t i = 0; i < count; i++) {
        vcd_reader_close(merge.sources[i].reader);
    }
    free(merge.sources);
    if (!ok) {
        return MERGE_ERROR;
    }
    return merge.has_values || writer->failure ? MERGE_DONE : MERGE_EMPTY;
}
