#include "rtl/wave.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/output.h"
#include "core/text.h"
#include "rtl/wave/merge.h"

struct wave {
    char *path;
    bool is_fst;
    int failure; /* the errno of the first part that is incomplete */
    struct wave_window window;
    struct output_file file;
    ARRAY_OF(struct wave_part) parts; /* in order of rank */
};

static bool check_format(const char *path, struct error *error)
{
    if (!path_has_ending(path, ".fst")) {
        return path_has_ending(path, ".vcd") ||
               FAIL(error, "the name of a waveform must end in .fst or .vcd: %s", path);
    }
    return fst_writer_is_built() ||
           FAIL(error, "this build cannot write FST: install verilator and zlib1g-dev, and build "
                       "again. A name that ends in .vcd works without them");
}

static bool cannot_write(const char *path, int cause, struct error *error)
{
    return FAIL(error, "cannot write %s: %s", path, strerror(cause));
}

static void free_wave(struct wave *wave)
{
    output_abandon(&wave->file);
    for (size_t i = 0; i < wave->parts.count; i++) {
        fclose(wave->parts.items[i].stream);
        free(wave->parts.items[i].role);
    }
    free(wave->parts.items);
    free(wave->path);
    free(wave);
}

struct wave *wave_open(const char *path, struct wave_window window, struct error *error)
{
    if (!check_format(path, error)) {
        return NULL;
    }
    struct wave *const wave = malloc(sizeof *wave);

    if (!wave) {
        cannot_write(path, ENOMEM, error);
        return NULL;
    }
    *wave = (struct wave){
        .path = strdup(path), .is_fst = path_has_ending(path, ".fst"), .window = window};
    const bool has_path = wave->path || cannot_write(path, ENOMEM, error);

    if (!has_path || !output_open(&wave->file, wave->path, error)) {
        free_wave(wave);
        return NULL;
    }
    return wave;
}

struct wave_window wave_window_of(const struct wave *wave)
{
    return wave->window;
}

/* A space would end the name, and viewers take a dot for a step down the hierarchy. */
static char *scope_name(const char *role)
{
    char *const name = strdup(role);

    for (char *at = name; at && *at; at++) {
        *at = isalnum((unsigned char)*at) ? *at : '_';
    }
    return name;
}

FILE *wave_add_part(struct wave *wave, uint32_t rank, const char *role, struct error *error)
{
    /* Beside the file, since parts can be too large for /tmp. */
    struct wave_part part = {.stream = output_open_scratch(wave->path), .rank = rank};

    if (!part.stream) {
        cannot_write(wave->path, errno, error);
        return NULL;
    }
    part.role = scope_name(role);
    if (!part.role || !ARRAY_ADD(&wave->parts, part)) {
        free(part.role);
        fclose(part.stream);
        cannot_write(wave->path, ENOMEM, error);
        return NULL;
    }
    struct wave_part *place = &wave->parts.items[wave->parts.count - 1];

    for (; place > wave->parts.items && place[-1].rank > rank; place--) {
        place[0] = place[-1];
    }
    *place = part;
    return part.stream;
}

static bool explain_emptiness(const struct wave *wave, struct error *error)
{
    const struct wave_window window = wave->window;

    if (wave->parts.count == 0) {
        return FAIL(error, "%s was not written: none of its ranks ran any RTL", wave->path);
    }
    if (window.last == NEVER) {
        return FAIL(error, "%s was not written: the RTL ran no cycle from %s on", wave->path,
                    grouped(window.first).text);
    }
    return FAIL(error, "%s was not written: the RTL ran no cycle from %s to %s", wave->path,
                grouped(window.first).text, grouped(window.last).text);
}

static bool write_file(struct wave *wave, struct error *error)
{
    if (wave->failure) {
        return cannot_write(wave->path, wave->failure, error);
    }
    struct wave_writer *const writer = wave->is_fst ? fst_writer_open(wave->file.stream, wave->path)
                                                    : vcd_writer_open(wave->file.stream);

    if (!writer) {
        return cannot_write(wave->path, errno, error);
    }
    const enum merge_result result =
        wave_merge(wave->parts.items, wave->parts.count, writer, error);
    const int failure = writer->close(writer);

    if (result == MERGE_ERROR) {
        return false;
    }
    /* Before the next: a full disk leaves the parts empty too. */
    if (failure) {
        return cannot_write(wave->path, failure, error);
    }
    return result == MERGE_EMPTY ? explain_emptiness(wave, error)
                                 : output_finish(&wave->file, error);
}

void wave_give_up(struct wave *wave)
{
    if (wave) {
        output_abandon(&wave->file);
    }
}

void wave_note_failure(struct wave *wave, int cause)
{
    if (wave && !wave->failure) {
        wave->failure = cause;
    }
}

bool wave_close(struct wave *wave, struct error *error)
{
    if (!wave) {
        return true;
    }
    const bool ok = !wave->file.stream || write_file(wave, error);

    free_wave(wave);
    return ok;
}
