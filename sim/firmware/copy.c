/*
 * A copy is a file in memory, whose tables are edited before the loader sees it. So it does not
 * matter with which options the firmware was linked.
 */
#include "sim/firmware/copy.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rtl/module/guard.h"
#include "sim/firmware/imports.h"

enum {
    PATH_BYTES = 256,
    GAP_BYTES = 1 * MIB,
    SHARE_OF_DESCRIPTORS = 16, /* copies stay open only within the first of so many parts */
};

static void bind_to(elf_symbol *symbol, uintptr_t address)
{
    symbol->st_shndx = SHN_ABS;
    symbol->st_value = address;
}

/*
 * The loader binds a hidden symbol within its own file. Otherwise a firmware's `send` would be the
 * C library's, and all copies would share the static variables of inline functions.
 */
static void edit_symbols(char *bytes, const struct firmware_image *image,
                         const struct cclosim_link *link)
{
    for (size_t index = 1; index < image->symbol_count; index++) {
        elf_symbol symbol = image_symbol(image, index);
        const char *const name = image_symbol_name(image, &symbol);

        if (symbol.st_shndx == SHN_UNDEF) {
            const uintptr_t substitute =
                strcmp(name, FIRMWARE_LINK_NAME) == 0 ? (uintptr_t)link : import_substitute(name);

            import_rename(bytes + image->names_at + symbol.st_name);
            if (!substitute) {
                continue;
            }
            bind_to(&symbol, substitute);
        }
        symbol.st_other = STV_HIDDEN;
        memcpy(bytes + image->symbols_at + index * sizeof symbol, &symbol, sizeof symbol);
    }
}

/*
 * The loader's own data lies right behind a file's variables. So that an array which overruns them
 * crashes and harms nothing, a segment that the firmware can do without becomes a gap at its end.
 */
static void add_gap(char *bytes, const struct firmware_image *image)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const elf_segment gap = {.p_type = PT_LOAD,
                             .p_vaddr = divide_up(image->loaded_bytes, page) * page,
                             .p_memsz = GAP_BYTES,
                             .p_align = page};

    if (image->spare_segment_at != 0) {
        memcpy(bytes + image->spare_segment_at, &gap, sizeof gap);
    }
}

static bool fill(int descriptor, const struct firmware_image *image,
                 const struct cclosim_link *link)
{
    const size_t length = image->file.length;
    char *const bytes = ftruncate(descriptor, (off_t)length) == 0
                            ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                            : MAP_FAILED;

    if (bytes == MAP_FAILED) {
        return false;
    }
    memcpy(bytes, image->file.bytes, length);
    edit_symbols(bytes, image, link);
    add_gap(bytes, image);
    return munmap(bytes, length) == 0;
}

/*
 * The loader takes a path that it has seen for the same file, and descriptors are used again. So
 * the path spells the file's inode, in steps that lead nowhere. It has the process's number and not
 * "self", so that a debugger can follow it.
 */
static bool make_path(int descriptor, char path[PATH_BYTES])
{
    char process[16] = "";
    struct stat status;

    if (fstat(descriptor, &status) != 0 ||
        readlink("/proc/self", process, sizeof process - 1) < 0) {
        return false;
    }
    char *end = path + sprintf(path, "/proc/%s/fd/", process);

    for (ino_t bits = status.st_ino; bits != 0; bits >>= 1) {
        end = stpcpy(end, bits & 1 ? "./" : "/");
    }
    sprintf(end, "%d", descriptor);
    return true;
}

struct opening {
    const char *path;
    void *library;
};

static void open_library(void *argument)
{
    struct opening *const opening = argument;

    opening->library = dlopen(opening->path, RTLD_NOW | RTLD_LOCAL);
}

static void close_library(void *library)
{
    dlclose(library);
}

static struct error locate_fault(void *argument, const char *fault)
{
    struct error words;

    (void)argument;
    error_set(&words, "while the firmware was loaded or unloaded, %s", fault);
    return words;
}

static bool open_file(struct firmware_copy *copy, const struct firmware_image *image,
                      const char *path, struct error *error)
{
    struct opening opening = {.path = path};
    const char *const fault =
        guard_call(&(struct guarded_call){open_library, locate_fault, &opening, true});

    if (fault) {
        return FAIL(error, "in a constructor, %s", fault);
    }
    copy->library = opening.library;
    if (copy->library) {
        return true;
    }
    const char *const cause = dlerror();
    const char *const own_path = strstr(cause, path);

    if (image->helper && !own_path) {
        return FAIL(error,
                    "%.200s; firmware is loaded from memory, where $ORIGIN finds nothing, so link "
                    "its own libraries statically",
                    cause);
    }
    return FAIL(error, "%s", own_path ? own_path + strlen(path) + strlen(": ") : cause);
}

/* dlsym does not find hidden symbols. */
static void *address_of(const struct firmware_copy *copy, const struct firmware_image *image,
                        const char *name)
{
    struct link_map *map = NULL;
    elf_symbol symbol;

    if (!image_find(image, name, &symbol) || dlinfo(copy->library, RTLD_DI_LINKMAP, &map) != 0) {
        return NULL;
    }
    return (void *)(map->l_addr + symbol.st_value); /* NOLINT(performance-no-int-to-ptr) */
}

static void find_exports(struct firmware_copy *copy, const struct firmware_image *image,
                         struct cclosim_link *link)
{
    void *const entry = address_of(copy, image, FIRMWARE_ENTRY_NAME);

    memcpy(&copy->entry, &entry, sizeof entry);
    copy->cfgmem = address_of(copy, image, "cfgmem");
    link->cmd_fifos = address_of(copy, image, "cmd_fifos");
    link->sts_fifos = address_of(copy, image, "sts_fifos");
}

/* Debuggers read the file again and again, but thousands of copies cannot all stay open. */
static bool can_stay_open(int descriptor)
{
    struct rlimit limit;

    return descriptor > STDERR_FILENO && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)descriptor < min64(limit.rlim_cur, FD_SETSIZE) / SHARE_OF_DESCRIPTORS;
}

bool copy_load(struct firmware_copy *copy, const struct firmware_image *image,
               struct cclosim_link *link, struct error *error)
{
    const int descriptor = memfd_create("firmware", MFD_CLOEXEC);
    char path[PATH_BYTES];

    *copy = (struct firmware_copy){0};
    const bool ok = descriptor >= 0 && fill(descriptor, image, link) && make_path(descriptor, path)
                        ? open_file(copy, image, path, error)
                        : FAIL(error, "no copy of it can be made: %s", strerror(errno));

    if (ok && can_stay_open(descriptor)) {
        copy->descriptor = descriptor;
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    if (ok) {
        find_exports(copy, image, link);
    }
    return ok;
}

void copy_unload(struct firmware_copy *copy)
{
    if (copy->library) {
        guard_call(&(struct guarded_call){close_library, locate_fault, copy->library, true});
    }
    if (copy->descriptor > 0) {
        close(copy->descriptor);
    }
    *copy = (struct firmware_copy){0};
}
