#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "core/output.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static bool decode(const char *bytes, size_t length, struct error *text)
{
    const char *const path = scratch_bytes("text", bytes, length);
    struct contents contents;

    assert_true(file_read(path, MIB, &contents, text));
    const bool ok = file_decode_text(path, &contents, text);

    if (ok) {
        assert_int_equal(contents.length, strlen(contents.bytes));
        error_set(text, "%s", contents.bytes);
    }
    free(contents.bytes);
    return ok;
}

static void assert_decodes(const char *bytes, size_t length)
{
    struct error text;

    assert_true(decode(bytes, length, &text));
    assert_string_equal(text.text, "x\ny\n");
}

static void text_reads_the_same_however_it_was_saved(void **state)
{
    struct error error;

    (void)state;
    assert_decodes(BYTES("x\r\ny\r"));
    assert_decodes(BYTES("\xEF\xBB\xBFx\ny\n"));
    assert_decodes(BYTES("\xFF\xFEx\0\r\0\n\0y\0\n\0"));
    assert_decodes(BYTES("\xFE\xFF\0x\0\n\0y\0\n"));
    assert_false(decode(BYTES("\xFF\xFEx"), &error));
    assert_false(decode(BYTES("x\0y\0"), &error));
    assert_contains(error.text, "is not text");
}

static void a_file_is_replaced_only_when_the_new_one_is_whole(void **state)
{
    const char *const path = scratch_text("output", "old");
    const char *const link = scratch_path("link");
    struct output_file file;
    struct error error;

    (void)state;
    assert_true(output_open(&file, path, &error));
    fputs("half", file.stream);
    output_abandon(&file);
    assert_string_equal(scratch_read(path, NULL), "old");

    assert_int_equal(symlink(path, link), 0);
    assert_true(output_open(&file, link, &error));
    fputs("new", file.stream);
    assert_true(output_finish(&file, &error));
    assert_string_equal(scratch_read(path, NULL), "new");
}

static void a_full_disk_is_an_error(void **state)
{
    struct output_file file;
    struct error error;

    (void)state;
    assert_true(output_open(&file, "/dev/full", &error));
    fputs("lost", file.stream);
    assert_false(output_finish(&file, &error));
    assert_contains(error.text, "cannot write /dev/full: No space left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_file_is_replaced_only_when_the_new_one_is_whole),
        cmocka_unit_test(a_full_disk_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
