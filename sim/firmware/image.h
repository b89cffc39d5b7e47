/* A firmware's shared object, read and checked without running any of it. */
#ifndef SIM_FIRMWARE_IMAGE_H
#define SIM_FIRMWARE_IMAGE_H

#include <link.h>

#include "core/file.h"

#define FIRMWARE_ENTRY_NAME "run_accl"
#define FIRMWARE_LINK_STEM  "cclosim_link_"
#define FIRMWARE_LINK_NAME  FIRMWARE_LINK_STEM "1"

typedef ElfW(Phdr) elf_segment;
typedef ElfW(Sym) elf_symbol;

struct firmware_image {
    char *path;
    struct contents file;
    uint64_t hash; /* of the file */

    /* Where the file has its dynamic symbols and their names. All of them lie within it. */
    size_t symbols_at;
    size_t symbol_count;
    size_t names_at;

    uint64_t loaded_bytes;   /* from its start to the end of its variables */
    size_t spare_segment_at; /* a segment's entry that it can do without, after the loaded ones; or
                                0 */

    const char *helper; /* the first library that it needs and no compiler brings, or NULL */
};

/* Errors do not name the file. Whether or not it succeeds, end with image_destroy. */
bool image_read(struct firmware_image *image, const char *path, struct error *error);
void image_destroy(struct firmware_image *image);

/* The file's name without its folder. */
const char *image_name(const struct firmware_image *image);

elf_symbol image_symbol(const struct firmware_image *image, size_t index);
const char *image_symbol_name(const struct firmware_image *image, const elf_symbol *symbol);

/* Finds a symbol that the file defines and exports. */
bool image_find(const struct firmware_image *image, const char *name, elf_symbol *symbol);

#endif
