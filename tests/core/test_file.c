#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "core/output.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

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
        cmocka_unit_test(a_file_is_replaced_only_when_the_new_one_is_whole),
        cmocka_unit_test(a_full_disk_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
