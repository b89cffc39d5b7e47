#include "sim/firmware/image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MOST_FILE_BYTES (256 * MIB)
#define HOW_TO_BUILD    "build it with `pkg-config --cflags --libs cclosim-firmware`"

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Dyn) elf_dynamic;

/* Nothing says that the file's tables are aligned, so their entries are copied out. */
static void copy_entry(const struct firmware_image *image, uint64_t table_at, size_t index,
                       void *entry, size_t bytes)
{
    memcpy(entry, image->file.bytes + table_at + index * bytes, bytes);
}

static bool holds(const struct firmware_image *image, uint64_t offset, uint64_t bytes)
{
    return offset <= image->file.length && bytes <= image->file.length - offset;
}

static bool read_file(struct firmware_image *image, struct error *error)
{
    struct stat status;

    if (stat(image->path, &status) != 0) {
        return FAIL(error, "%s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return FAIL(error, "it is not a file");
    }
    if ((uint64_t)status.st_size > MOST_FILE_BYTES) {
        return FAIL(error, "it has over %d MiB, so it is hardly firmware",
                    (int)(MOST_FILE_BYTES / MIB));
    }
    /* To file_read, a hyphen is standard input. */
    return file_read(strcmp(image->path, "-") == 0 ? "./-" : image->path, MOST_FILE_BYTES,
                     &image->file, error);
}

/* dlopen maps what the tables promise, and crashes if it is not there. */
static bool is_whole(const struct firmware_image *image, const elf_header *header)
{
    if (!holds(image, header->e_phoff, header->e_phnum * sizeof(elf_segment)) ||
        !holds(image, header->e_shoff, header->e_shnum * sizeof(elf_section))) {
        return false;
    }
    for (size_t index = 0; index < header->e_phnum; index++) {
        elf_segment segment;

        copy_entry(image, header->e_phoff, index, &segment, sizeof segment);
        if (!holds(image, segment.p_offset, segment.p_filesz)) {
            return false;
        }
    }
    return true;
}

static bool read_header(const struct firmware_image *image, elf_header *header, struct error *error)
{
    if (!holds(image, 0, SELFMAG) || memcmp(image->file.bytes, ELFMAG, SELFMAG) != 0) {
        return FAIL(error, "it is not a shared object; " HOW_TO_BUILD);
    }
    if (!holds(image, 0, sizeof *header)) {
        return FAIL(error, "the file is cut short");
    }
    copy_entry(image, 0, 0, header, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return FAIL(error, "it was built for another processor; for this one, " HOW_TO_BUILD);
    }
    if (header->e_type != ET_DYN) {
        return FAIL(error, "it is not a shared object; build it with -shared -fPIC");
    }
    return is_whole(image, header) || FAIL(error, "the file is cut short");
}

static void survey_segments(struct firmware_image *image, const elf_header *header)
{
    for (size_t index = 0; index < header->e_phnum; index++) {
        elf_segment segment;

        copy_entry(image, header->e_phoff, index, &segment, sizeof segment);
        const bool is_spare = segment.p_type == PT_NOTE || segment.p_type == PT_GNU_RELRO;

        if (segment.p_type == PT_LOAD) {
            image->loaded_bytes = segment.p_vaddr + segment.p_memsz;
            image->spare_segment_at = 0;
        } else if (is_spare && image->spare_segment_at == 0) {
            image->spare_segment_at = header->e_phoff + index * sizeof segment;
        }
    }
}

static bool take_symbols(struct firmware_image *image, const elf_section *symbols,
                         const elf_section *names)
{
    image->symbols_at = symbols->sh_offset;
    image->symbol_count = symbols->sh_size / sizeof(elf_symbol);
    image->names_at = names->sh_offset;
    for (size_t index = 0; index < image->symbol_count; index++) {
        if (image_symbol(image, index).st_name >= names->sh_size) {
            return false;
        }
    }
    return true;
}

static elf_section section_at(const struct firmware_image *image, const elf_header *header,
                              size_t index)
{
    elf_section section;

    copy_entry(image, header->e_shoff, index, &section, sizeof section);
    return section;
}

/* Finds a table that lies within the file, and the names that it refers to. */
static bool find_table(const struct firmware_image *image, const elf_header *header, uint32_t type,
                       elf_section *table, elf_section *names)
{
    for (size_t index = 0; index < header->e_shnum; index++) {
        *table = section_at(image, header, index);
        if (table->sh_type == type && table->sh_link < header->e_shnum) {
            *names = section_at(image, header, table->sh_link);
            return holds(image, table->sh_offset, table->sh_size) &&
                   holds(image, names->sh_offset, names->sh_size) && names->sh_size > 0 &&
                   image->file.bytes[names->sh_offset + names->sh_size - 1] == '\0';
        }
    }
    return false;
}

static bool find_symbols(struct firmware_image *image, const elf_header *header, uint32_t type)
{
    elf_section symbols;
    elf_section names;

    return find_table(image, header, type, &symbols, &names) &&
           take_symbols(image, &symbols, &names);
}

static bool comes_with_compiler(const char *library)
{
    static const char *const stems[] = {
        "ld-",        "libc.",  "libm.",     "libmvec.",   "libdl.",     "librt.",   "libpthread.",
        "libstdc++.", "libc++", "libgcc_s.", "libunwind.", "libatomic.", "libasan.", "libubsan.",
    };

    for (size_t index = 0; index < ARRAY_LENGTH(stems); index++) {
        if (strncmp(library, stems[index], strlen(stems[index])) == 0) {
            return true;
        }
    }
    return false;
}

static const char *find_helper(const struct firmware_image *image, const elf_header *header)
{
    elf_section table;
    elf_section names;
    elf_dynamic entry;

    if (!find_table(image, header, SHT_DYNAMIC, &table, &names)) {
        return NULL;
    }
    for (size_t index = 0; index < table.sh_size / sizeof entry; index++) {
        copy_entry(image, table.sh_offset, index, &entry, sizeof entry);
        if (entry.d_tag == DT_NEEDED && entry.d_un.d_val < names.sh_size &&
            !comes_with_compiler(image->file.bytes + names.sh_offset + entry.d_un.d_val)) {
            return image->file.bytes + names.sh_offset + entry.d_un.d_val;
        }
    }
    return NULL;
}

static bool has_streams(const struct firmware_image *image)
{
    elf_symbol symbol;

    return image_find(image, "cmd_fifos", &symbol) && image_find(image, "sts_fifos", &symbol);
}

/* Only the table for debuggers has hidden symbols, so a stripped file does not show them. */
static bool hides_streams(const struct firmware_image *image, const elf_header *header)
{
    struct firmware_image whole = *image;

    return !has_streams(image) && find_symbols(&whole, header, SHT_SYMTAB) && has_streams(&whole);
}

/* The name of the link that it asks for, of whichever version. NULL if it asks for none. */
static const char *link_name(const struct firmware_image *image)
{
    for (size_t index = 0; index < image->symbol_count; index++) {
        const elf_symbol symbol = image_symbol(image, index);
        const char *const name = image_symbol_name(image, &symbol);

        if (strncmp(name, FIRMWARE_LINK_STEM, strlen(FIRMWARE_LINK_STEM)) == 0) {
            return name;
        }
    }
    return NULL;
}

static bool check_is_firmware(const struct firmware_image *image, struct error *error)
{
    const char *const link = link_name(image);
    elf_symbol entry;

    if (!image_find(image, FIRMWARE_ENTRY_NAME, &entry)) {
        return FAIL(error, "it is not firmware: it exports no C function " FIRMWARE_ENTRY_NAME);
    }
    if (!link) {
        return FAIL(error, "it was not built with cclosim's headers for firmware; " HOW_TO_BUILD);
    }
    return strcmp(link, FIRMWARE_LINK_NAME) == 0 ||
           FAIL(error, "it was built with the headers of another release; build it again");
}

bool image_read(struct firmware_image *image, const char *path, struct error *error)
{
    elf_header header;

    *image = (struct firmware_image){.path = strdup(path)};
    if (!image->path) {
        return FAIL(error, "out of memory");
    }
    if (!read_file(image, error) || !read_header(image, &header, error)) {
        return false;
    }
    if (!find_symbols(image, &header, SHT_DYNSYM)) {
        return FAIL(error, "its table of symbols is missing or damaged");
    }
    image->hash = XXH3_64bits(image->file.bytes, image->file.length);
    image->helper = find_helper(image, &header);
    survey_segments(image, &header);
    return check_is_firmware(image, error) &&
           (!hides_streams(image, &header) ||
            FAIL(error, "it does not export cmd_fifos and sts_fifos; build it without "
                        "-fvisibility=hidden, or give them and cfgmem default visibility"));
}

void image_destroy(struct firmware_image *image)
{
    free(image->path);
    free(image->file.bytes);
}

const char *image_name(const struct firmware_image *image)
{
    return basename(image->path);
}

elf_symbol image_symbol(const struct firmware_image *image, size_t index)
{
    elf_symbol symbol;

    copy_entry(image, image->symbols_at, index, &symbol, sizeof symbol);
    return symbol;
}

const char *image_symbol_name(const struct firmware_image *image, const elf_symbol *symbol)
{
    return image->file.bytes + image->names_at + symbol->st_name;
}

bool image_find(const struct firmware_image *image, const char *name, elf_symbol *symbol)
{
    for (size_t index = 0; index < image->symbol_count; index++) {
        *symbol = image_symbol(image, index);
        if (symbol->st_shndx != SHN_UNDEF && strcmp(image_symbol_name(image, symbol), name) == 0) {
            return true;
        }
    }
    return false;
}
