#include "tests/support/scratch.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/file.h"
#include "tests/support/test.h"

static char *directory;
static ARRAY_OF(char *) kept;

static char *keep(char *memory)
{
    assert_true(ARRAY_ADD(&kept, memory));
    return memory;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void clean_up(void)
{
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    for (size_t index = 0; index < kept.count; index++) {
        free(kept.items[index]);
    }
    free(kept.items);
}

static char *join(const char *folder, const char *name)
{
    char *path = NULL;

    assert_true(asprintf(&path, "%s/%s", folder, name) > 0);
    return keep(path);
}

const char *scratch_path(const char *name)
{
    if (!directory) {
        directory = mkdtemp(join(P_tmpdir, "cclosim-test-XXXXXX"));
        assert_non_null(directory);
        atexit(clean_up);
    }
    return join(directory, name);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t length)
{
    const char *const path = scratch_path(name);
    FILE *const file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_text(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}

char *scratch_read(const char *path, size_t *length)
{
    struct contents contents;
    struct error error;

    if (!file_read(path, GIB, &contents, &error)) {
        fail_msg("%s", error.text);
    }
    if (length) {
        *length = contents.length;
    }
    return keep(contents.bytes);
}
