#include <sys/stat.h>

#include "core/machine.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

static void make_folder(const char *name)
{
    assert_int_equal(mkdir(scratch_path(name), 0700), 0);
}

static uint64_t limit_with(const char *list, const char *mount)
{
    return machine_cgroup_limit(scratch_text("list", list), scratch_path(mount), 0);
}

static void the_least_limit_on_the_way_up_counts(void **state)
{
    (void)state;
    make_folder("two");
    make_folder("two/job");
    make_folder("two/job/step");
    scratch_text("two/job/step/memory.max", "max\n");
    assert_int_equal(limit_with("0::/job/step\n", "two"), UINT64_MAX);
    scratch_text("two/job/memory.max", "3000\n");
    assert_int_equal(limit_with("0::/job/step\n", "two"), 3000);
    scratch_text("two/job/step/memory.max", "2000\n");
    assert_int_equal(limit_with("0::/job/step\n", "two"), 2000);
    assert_int_equal(limit_with("0::/job\n", "two"), 3000);
    assert_int_equal(limit_with("0::/\n", "two"), UINT64_MAX);
}

static void a_container_of_version_1_has_its_limit_at_the_mount(void **state)
{
    (void)state;
    make_folder("one");
    make_folder("one/memory");
    scratch_text("one/memory/memory.limit_in_bytes", "5000\n");
    assert_int_equal(limit_with("5:cpu:/a\n4:memory:/docker/a:b\n0::/\n", "one"), 5000);
    assert_int_equal(limit_with("5:cpu:/a\nnonsense\n", "one"), UINT64_MAX);
    assert_int_equal(machine_cgroup_limit("/nowhere", scratch_path("one"), 0), UINT64_MAX);
}

static void swap_counts_as_far_as_the_group_may_use_it(void **state)
{
    (void)state;
    make_folder("swaps");
    scratch_text("swaps/memory.max", "3000\n");
    assert_int_equal(
        machine_cgroup_limit(scratch_text("list", "0::/\n"), scratch_path("swaps"), 500), 3500);
    scratch_text("swaps/memory.swap.max", "0\n");
    assert_int_equal(
        machine_cgroup_limit(scratch_text("list", "0::/\n"), scratch_path("swaps"), 500), 3000);
}

static void there_is_no_room_for_all_addresses(void **state)
{
    (void)state;
    assert_true(machine_has_room(KIB));
    assert_false(machine_has_room(UINT64_C(1) << 60));
    assert_false(machine_has_room(UINT64_MAX));
    assert_true(machine_can_allocate(KIB));
    assert_false(machine_can_allocate((size_t)1 << 60));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_limit_on_the_way_up_counts),
        cmocka_unit_test(swap_counts_as_far_as_the_group_may_use_it),
        cmocka_unit_test(a_container_of_version_1_has_its_limit_at_the_mount),
        cmocka_unit_test(there_is_no_room_for_all_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
