#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "core/util.h"
#include "rtl/wave/writer.h"

/* The digits of identifiers: printable characters, past the `#` and `$` of times and keywords. */
enum {
    FIRST_DIGIT = '%',
    DIGIT_COUNT = '~' - '%' + 1,
};

struct vcd_writer {
    struct wave_writer base;
    FILE *stream;
    bool has_ended_header;
};

static struct vcd_writer *vcd_of(struct wave_writer *writer)
{
    return CONTAINER_OF(writer, struct vcd_writer, base);
}

static void write_identifier(FILE *stream, uint32_t signal)
{
    do {
        putc_unlocked(FIRST_DIGIT + (int)(signal % DIGIT_COUNT), stream);
        signal /= DIGIT_COUNT;
    } while (signal > 0);
}

static void declare(struct wave_writer *writer, const struct declaration *declaration)
{
    FILE *const stream = vcd_of(writer)->stream;

    switch (declaration->kind) {
    case DECLARE_SCOPE:
        fprintf(stream, "$scope %s %s $end\n", declaration->type, declaration->name);
        break;
    case DECLARE_SCOPE_END:
        fputs("$upscope $end\n", stream);
        break;
    case DECLARE_VARIABLE:
        fprintf(stream, "$var %s %" PRIu32 " ", declaration->type, declaration->width);
        write_identifier(stream, declaration->signal);
        fprintf(stream, " %s $end\n", declaration->name);
        break;
    }
}

static void note_failure(struct vcd_writer *vcd)
{
    if (!vcd->base.failure && ferror_unlocked(vcd->stream)) {
        vcd->base.failure = errno ? errno : EIO;
    }
}

static void advance(struct wave_writer *writer, picoseconds time)
{
    struct vcd_writer *const vcd = vcd_of(writer);

    if (!vcd->has_ended_header) {
        fputs("$enddefinitions $end\n", vcd->stream);
        vcd->has_ended_header = true;
    }
    fprintf(vcd->stream, "#%" PRIu64 "\n", time);
    note_failure(vcd);
}

static void write_change(struct wave_writer *writer, const struct change *change)
{
    FILE *const stream = vcd_of(writer)->stream;

    if (change->width == 1 && !change->is_real) {
        putc_unlocked(change->value[0], stream);
    } else {
        putc_unlocked(change->is_real ? 'r' : 'b', stream);
        fwrite_unlocked(change->value, 1, change->length, stream);
        putc_unlocked(' ', stream);
    }
    write_identifier(stream, change->signal);
    putc_unlocked('\n', stream);
}

static int close_writer(struct wave_writer *writer)
{
    struct vcd_writer *const vcd = vcd_of(writer);

    fflush(vcd->stream);
    note_failure(vcd);
    const int failure = writer->failure;

    free(vcd);
    return failure;
}

struct wave_writer *vcd_writer_open(FILE *stream)
{
    struct vcd_writer *const vcd = malloc(sizeof *vcd);

    if (!vcd) {
        return NULL;
    }
    *vcd = (struct vcd_writer){
        .base = {.declare = declare,
                 .advance = advance,
                 .change = write_change,
                 .close = close_writer},
        .stream = stream,
    };
    fputs("$version cclosim $end\n$timescale 1ps $end\n", stream);
    return &vcd->base;
}
