#include "sim/firmware/choice.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"

struct file {
    struct loaded_options options;
    struct holds holds;
};

struct firmwares {
    ARRAY_OF(struct file *) files;
    struct firmware_manner manner;
    struct error first_hold;
    uint32_t ranks;
    const struct loaded_options *each[];
};

struct firmwares *firmwares_create(uint32_t ranks, struct firmware_manner manner)
{
    struct firmwares *const firmwares =
        calloc(1, sizeof *firmwares + ranks * sizeof(struct loaded_options *));

    if (firmwares) {
        firmwares->ranks = ranks;
        firmwares->manner = manner;
    }
    return firmwares;
}

void firmwares_destroy(struct firmwares *firmwares)
{
    if (!firmwares) {
        return;
    }
    for (size_t index = 0; index < firmwares->files.count; index++) {
        image_destroy(&firmwares->files.items[index]->options.image);
        free(firmwares->files.items[index]);
    }
    free(firmwares->files.items);
    free(firmwares);
}

static const struct loaded_options *add_file(struct firmwares *firmwares, const char *path,
                                             struct error *error)
{
    struct file *const file = calloc(1, sizeof *file);
    struct error cause;

    if (!file || !ARRAY_ADD(&firmwares->files, file)) {
        free(file);
        error_set(error, "out of memory");
        return NULL;
    }
    struct firmware_image *const image = &file->options.image;

    file->holds.first = &firmwares->first_hold;
    file->options.manner = firmwares->manner;
    file->options.holds = &file->holds;
    if (!image_read(image, path, &cause) || !loaded_firmware_try(image, &cause)) {
        error_set(error, "cannot load the firmware %s: %s", path, cause.text);
        return NULL;
    }
    return &file->options;
}

bool firmwares_choose(struct firmwares *firmwares, const char *path,
                      const struct rank_choice *ranks, struct error *error)
{
    const bool is_built_in = strcmp(path, BUILT_IN_FIRMWARE) == 0;
    const struct loaded_options *const file = is_built_in ? NULL : add_file(firmwares, path, error);

    for (uint32_t rank = 0; rank < firmwares->ranks; rank++) {
        firmwares->each[rank] = ranks->has[rank] ? file : firmwares->each[rank];
    }
    return file || is_built_in;
}

const struct loaded_options *firmwares_of(const struct firmwares *firmwares, uint32_t rank)
{
    return firmwares && rank < firmwares->ranks ? firmwares->each[rank] : NULL;
}

static bool find_users(const struct firmwares *firmwares, uint32_t ranks, struct firmware_use *use)
{
    bool has_user = false;

    for (uint32_t rank = 0; rank < ranks; rank++) {
        use->ranks.has[rank] = firmwares_of(firmwares, rank) == use->firmware;
        has_user |= use->ranks.has[rank];
    }
    return has_user;
}

bool firmwares_use_of(const struct firmwares *firmwares, uint32_t ranks, size_t index,
                      struct firmware_use *use)
{
    for (size_t file = 0; firmwares && file < firmwares->files.count; file++) {
        *use = (struct firmware_use){.firmware = &firmwares->files.items[file]->options};
        if (find_users(firmwares, ranks, use) && index-- == 0) {
            return true;
        }
    }
    return false;
}

bool firmwares_are_loaded(const struct firmwares *firmwares)
{
    return firmwares && firmwares->files.count > 0;
}

const char *firmwares_first_hold(const struct firmwares *firmwares)
{
    return firmwares && firmwares->first_hold.text[0] ? firmwares->first_hold.text : NULL;
}

void firmwares_forget_holds(const struct firmwares *firmwares)
{
    if (firmwares_first_hold(firmwares)) {
        firmwares->files.items[0]->holds.first->text[0] = '\0';
    }
}

bool firmwares_have_file(const struct firmwares *firmwares, const char *path)
{
    for (size_t index = 0; firmwares && index < firmwares->files.count; index++) {
        if (file_is_same(path, firmwares->files.items[index]->options.image.path)) {
            return true;
        }
    }
    return false;
}
