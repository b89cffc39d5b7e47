/* Bytes into text, and the limit on a file's length. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/text_file.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define BYTES(literal) literal, sizeof(literal) - 1

/* Gives the text, or the error. */
static struct error decoded(const char *bytes, size_t length)
{
    struct contents contents;
    struct error text;

    if (text_read(scratch_bytes("text", bytes, length), MIB, &contents, &text) &&
        text_unwrap("text", &contents, &text)) {
        assert_int_equal(contents.length, strlen(contents.bytes));
        error_set(&text, "%s", contents.bytes);
    }
    free(contents.bytes);
    return text;
}

static void text_reads_the_same_however_it_was_saved(void **state)
{
    (void)state;
    assert_string_equal(decoded(BYTES("x\r\ny\r")).text, "x\ny\n");
    assert_string_equal(decoded(BYTES("\xEF\xBB\xBFx\n\xEF\xBB\xBFy\n")).text, "x\ny\n");
    assert_string_equal(decoded(BYTES("\xFF\xFEx\0\r\0\n\0\xFF\xFEy\0\n\0")).text, "x\ny\n");
    assert_string_equal(decoded(BYTES("\xFE\xFF\0x\0\n\0y\0\n")).text, "x\ny\n");
    assert_string_equal(decoded(BYTES("\x2F\x04\n\0y\0\n\0")).text, "\u042F\ny\n");
    assert_string_equal(decoded(BYTES("\x4E\0\0\n\0y\0\n")).text, "\u4E00\ny\n");
    assert_string_equal(decoded(BYTES("\xFF\xFE\xAC\x20\xAC\x20")).text, "\u20AC\u20AC");
}

static void only_a_fence_at_the_start_is_unwrapped(void **state)
{
    (void)state;
    assert_string_equal(decoded(BYTES("\n```YAML\nx\n```\n")).text, "\n       \nx\n");
    assert_string_equal(decoded(BYTES("x: ```y```\n")).text, "x: ```y```\n");
}

static void what_is_no_text_is_named(void **state)
{
    (void)state;
    assert_contains(decoded(BYTES("\xFF\xFEx\0\n\0y")).text, "cannot be read as that from line 2");
    assert_contains(decoded(BYTES("1,2\n3,\0\n")).text, "zero bytes, from line 2");
    assert_contains(decoded(BYTES("\xFF\xFE\0\0x\0\0\0")).text, "Save it as UTF-8");
    assert_contains(decoded(BYTES("PK\3\4\x14\0")).text, ".xlsx");
    assert_contains(decoded(BYTES("\x1F\x8B\x08\0")).text, "gzip");
}

/* This one could not be held, so it must not be read first. */
static void a_long_file_is_refused_unread(void **state)
{
    const char *const path = scratch_text("sparse", "");
    struct contents contents;
    struct error error;

    (void)state;
    assert_int_equal(truncate(path, (off_t)(1024 * GIB + 1)), 0);
    assert_false(file_read(path, 1024 * GIB, &contents, &error));
    assert_contains(error.text, "longer than the limit of 1048576 MiB");
    assert_false(file_read("/dev/zero", MIB, &contents, &error));
    assert_contains(error.text, "longer than the limit of 1 MiB");

    assert_int_equal(truncate(path, (off_t)MIB), 0);
    assert_true(file_read(path, MIB, &contents, &error));
    assert_int_equal(contents.length, MIB);
    free(contents.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_the_same_however_it_was_saved),
        cmocka_unit_test(only_a_fence_at_the_start_is_unwrapped),
        cmocka_unit_test(what_is_no_text_is_named),
        cmocka_unit_test(a_long_file_is_refused_unread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
