/* FST, by GTKWave's fstapi. The build takes that from Verilator's files, if they are there. */
#include <errno.h>

#include "core/machine.h"
#include "core/output.h"
#include "rtl/wave/writer.h"

#ifdef CCLOSIM_HAS_FST

#include <fstapi.h>
#include <limits.h>
#include <sys/mman.h>

#include "core/array.h"
#include "core/util.h"

enum {
    PICOSECOND_EXPONENT = -12,
    BLOCK_BYTES = 32 * MIB, /* of values, which fstapi holds until it writes a block */
    NEEDED_BYTES = 132 * MIB + 3 * BLOCK_BYTES, /* its buffer, and room to pack a block */
};

struct fst_writer {
    struct wave_writer base;
    void *context;
    FILE *draft; /* what fstapi writes, which is copied to the stream at the end */
    FILE *stream;
    ARRAY_OF(char) bits; /* room for the widest value */
    uint64_t held_bytes;
};

/*
 * The build has fstapi call this in place of tmpfile(). It maps those files without a check, so on
 * a full disk it would die of SIGBUS.
 */
FILE *fst_memory_file(void);

FILE *fst_memory_file(void)
{
    const int descriptor = memfd_create("fst", MFD_CLOEXEC);
    FILE *const stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");

    if (descriptor >= 0 && !stream) {
        close(descriptor);
    }
    return stream;
}

/* Likewise for unlink(). The names have gone by then, and errno must still tell of a failed write.
 */
int fst_unlink(const char *path);

int fst_unlink(const char *path)
{
    const int earlier = errno;
    const int result = unlink(path);

    errno = earlier;
    return result;
}

static struct fst_writer *fst_of(struct wave_writer *writer)
{
    return CONTAINER_OF(writer, struct fst_writer, base);
}

/* fstapi checks none of its writes: errno is all that tells of one that failed. */
static void note_failure(struct wave_writer *writer)
{
    if (!writer->failure &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)) {
        writer->failure = errno;
    }
}

static enum fstScopeType scope_type(const char *type)
{
    if (strcmp(type, "struct") == 0) {
        return FST_ST_VCD_STRUCT;
    }
    if (strcmp(type, "union") == 0) {
        return FST_ST_VCD_UNION;
    }
    return strcmp(type, "interface") == 0 ? FST_ST_VCD_INTERFACE : FST_ST_VCD_MODULE;
}

static enum fstVarType variable_type(const struct declaration *variable)
{
    if (variable->is_real) {
        return FST_VT_VCD_REAL;
    }
    return strcmp(variable->type, "event") == 0 ? FST_VT_VCD_EVENT : FST_VT_VCD_WIRE;
}

/* fstapi numbers signals in the same order as we do, but from 1. */
static fstHandle handle_of(uint32_t signal)
{
    return signal + 1;
}

static void declare_variable(struct fst_writer *fst, const struct declaration *variable)
{
    if (!array_reserve(&fst->bits.items, &fst->bits.capacity, variable->width, 1)) {
        fst->base.failure = ENOMEM;
    }
    fstWriterCreateVar(fst->context, variable_type(variable), FST_VD_IMPLICIT, variable->width,
                       variable->name, variable->is_alias ? handle_of(variable->signal) : 0);
}

static void declare(struct wave_writer *writer, const struct declaration *declaration)
{
    struct fst_writer *const fst = fst_of(writer);

    errno = 0;
    switch (declaration->kind) {
    case DECLARE_SCOPE:
        fstWriterSetScope(fst->context, scope_type(declaration->type), declaration->name, NULL);
        break;
    case DECLARE_SCOPE_END:
        fstWriterSetUpscope(fst->context);
        break;
    case DECLARE_VARIABLE:
        declare_variable(fst, declaration);
        break;
    }
    note_failure(writer);
}

static void advance(struct wave_writer *writer, picoseconds time)
{
    struct fst_writer *const fst = fst_of(writer);

    errno = 0;
    if (fst->held_bytes >= BLOCK_BYTES) {
        fstWriterFlushContext(fst->context);
        fst->held_bytes = 0;
    }
    fstWriterEmitTimeChange(fst->context, time);
    note_failure(writer);
}

/* VCD may leave out leading bits. They are like the first that it gives, or 0 if that is 1. */
static const char *all_bits(struct fst_writer *fst, const struct change *change)
{
    const size_t missing = change->width - change->length;

    if (missing == 0) {
        return change->value;
    }
    memset(fst->bits.items, change->value[0] == '1' ? '0' : change->value[0], missing);
    memcpy(fst->bits.items + missing, change->value, change->length);
    return fst->bits.items;
}

static void write_change(struct wave_writer *writer, const struct change *change)
{
    struct fst_writer *const fst = fst_of(writer);

    if (change->is_real) {
        const double number = strtod(change->value, NULL);

        fstWriterEmitValueChange(fst->context, handle_of(change->signal), &number);
    } else {
        fstWriterEmitValueChange(fst->context, handle_of(change->signal), all_bits(fst, change));
    }
    fst->held_bytes += change->width + sizeof(uint64_t);
}

static void free_writer(struct fst_writer *fst)
{
    free(fst->bits.items);
    if (fst->draft) {
        fclose(fst->draft);
    }
    free(fst);
}

static int close_writer(struct wave_writer *writer)
{
    struct fst_writer *const fst = fst_of(writer);

    errno = 0;
    fstWriterClose(fst->context);
    note_failure(writer);
    const int failure = writer->failure ? writer->failure : output_copy(fst->draft, fst->stream);

    free_writer(fst);
    return failure;
}

/* fstapi makes two files by name, and keeps them open. The names go at once. */
static void create_in(struct fst_writer *fst, const char *folder)
{
    char draft[PATH_MAX + sizeof "/fst"];
    char hierarchy[sizeof draft + sizeof ".hier"];

    snprintf(draft, sizeof draft, "%s/fst", folder);
    snprintf(hierarchy, sizeof hierarchy, "%s.hier", draft);
    fst->context = fstWriterCreate(draft, true);
    fst->draft = fst->context ? fopen(draft, "rbe") : NULL;
    const int cause = errno;

    if (fst->context && !fst->draft) {
        fstWriterClose(fst->context);
    }
    unlink(draft);
    unlink(hierarchy);
    rmdir(folder);
    errno = cause;
}

static bool create_file(struct fst_writer *fst, const char *path)
{
    const sigset_t former = output_hold_signals();
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s.XXXXXX", path);
    if (mkdtemp(folder)) {
        create_in(fst, folder);
    }
    output_release_signals(&former);
    return fst->draft != NULL;
}

struct wave_writer *fst_writer_open(FILE *stream, const char *path)
{
    struct fst_writer *const fst =
        machine_can_allocate(NEEDED_BYTES) ? calloc(1, sizeof *fst) : NULL;

    if (!fst) {
        return NULL;
    }
    fst->base = (struct wave_writer){
        .declare = declare,
        .advance = advance,
        .change = write_change,
        .close = close_writer,
    };
    fst->stream = stream;
    if (!create_file(fst, path)) {
        const int cause = errno;

        free_writer(fst);
        errno = cause;
        return NULL;
    }
    /* With LZ4, fstapi would map one more file that a full disk can cut short. */
    fstWriterSetPackType(fst->context, FST_WR_PT_FASTLZ);
    fstWriterSetTimescale(fst->context, PICOSECOND_EXPONENT);
    fstWriterSetVersion(fst->context, "cclosim");
    fstWriterSetDate(fst->context, ""); /* so that one run always gives the same file */
    return &fst->base;
}

bool fst_writer_is_built(void)
{
    return true;
}

#else

struct wave_writer *fst_writer_open(FILE *stream, const char *path)
{
    (void)stream;
    (void)path;
    errno = ENOTSUP;
    return NULL;
}

bool fst_writer_is_built(void)
{
    return false;
}

#endif
