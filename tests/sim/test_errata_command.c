/* `cclosim errata`, which lists the table. */
#include <string.h>

#include "model/errata/errata.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

static void the_command_lists_them(void **state)
{
    const char *const all = process_stdout(cclosim_expecting(0, "errata"));
    const char *const of_main = process_stdout(cclosim_expecting(0, "errata --revision main"));
    const char *const one =
        process_stdout(cclosim_expecting(0, "errata --revision main return-code-ignored"));

    (void)state;
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        assert_contains(all, errata[erratum].name);
        assert_int_equal(strstr(of_main, errata[erratum].name) != NULL,
                         errata[erratum].is_in[REVISION_MAIN]);
    }
    assert_contains(one, "return-code-ignored (in main and a0ba7ea; can be enacted)\n");
    assert_contains(one, errata[RETURN_CODE_IGNORED].way_round);
    assert_lacks(one, "spare-overrun");
    assert_contains(process_stderr(cclosim_expecting(2, "errata spare-overun")),
                    "nearest is spare-overrun");
    assert_contains(
        process_stderr(cclosim_expecting(2, "errata pending-queue-extra-words --revision main")),
        "is not in main");
}

static void the_command_gives_every_detail_as_json(void **state)
{
    yajl_val tree = tree_parse(process_stdout(cclosim_expecting(0, "errata --json")));
    yajl_val list = tree_member(tree, "errata", yajl_t_array);

    (void)state;
    assert_int_equal(list->u.array.len, ERRATUM_COUNT);
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        yajl_val entry = list->u.array.values[erratum];

        assert_string_equal(tree_string(entry, "name"), errata[erratum].name);
        assert_string_equal(tree_string(entry, "condition"), errata[erratum].condition);
        assert_string_equal(tree_string(entry, "outcome"), errata[erratum].outcome);
        assert_string_equal(tree_string(entry, "cause"), errata[erratum].cause);
        assert_string_equal(tree_string(entry, "way_round"), errata[erratum].way_round);
    }
    yajl_tree_free(tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_command_lists_them),
        PROCESS_TEST(the_command_gives_every_detail_as_json),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
