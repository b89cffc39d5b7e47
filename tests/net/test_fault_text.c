#include "core/random.h"
#include "net/fault_text.h"
#include "tests/support/test.h"

static struct fault parsed(const char *text)
{
    struct fault fault;
    struct error error;

    if (!fault_parse(text, &fault, &error)) {
        fail_msg("%s", error.text);
    }
    return fault;
}

static void each_key_fills_its_field(void **state)
{
    const struct fault late = parsed("delay data from=0 to=r2 nth=1-4 by=50us");
    const struct fault flipped = parsed("corrupt write nth=2 bit=77 link=s0:1");
    const struct fault down = parsed("down link=r0:s0 at=30us for=1ms");
    const struct fault slow = parsed("slow rank=2 factor=7");

    (void)state;
    assert_true(late.action == FAULT_DELAY && late.packets == PACKETS_DATA);
    assert_true(late.from == 0 && late.to == 2 && late.first == 1 && late.last == 4);
    assert_int_equal(late.duration, 50 * PS_PER_US);
    assert_true(flipped.action == FAULT_CORRUPT && flipped.packets == PACKETS_WRITE);
    assert_true(flipped.from == ANY_RANK && flipped.last == 2 && flipped.bit == 77);
    assert_string_equal(flipped.link.sender.text, "s0");
    assert_string_equal(flipped.link.receiver.text, "r1");
    assert_true(down.action == FAULT_LINK_DOWN && down.at == 30 * PS_PER_US);
    assert_int_equal(down.duration, PS_PER_MS);
    assert_true(slow.action == FAULT_SLOW_RANK && slow.from == 2 && slow.factor == 7);
}

static void defaults_are_filled_in_and_printed(void **state)
{
    static const char *const cases[][2] = {
        {"drop", "drop any nth=1"},
        {"  Drop\tACK nth=3 from=1 ", "drop ack from=1 nth=3"},
        {"duplicate send nth=1- to=any", "duplicate send nth=all"},
        {"reorder nak nth=5-", "reorder nak nth=5- by=10us"},
        {"corrupt cnp nth=all bit=any", "corrupt cnp nth=all"},
        {"down link=a.1:B_2 at=0", "down link=a.1:B_2 at=0ns"},
        {"slow rank=0", "slow rank=0 factor=10"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        const struct fault fault = parsed(cases[index][0]);
        const struct fault again = parsed(cases[index][1]);

        assert_string_equal(fault_text(&fault).text, cases[index][1]);
        assert_string_equal(fault_text(&again).text, cases[index][1]);
    }
}

static void times_and_chances_read_back_exactly(void **state)
{
    struct random random = random_from(1);

    (void)state;
    for (uint32_t round = 0; round < 5000; round++) {
        struct fault fault = parsed("down link=a:b");
        const uint32_t chance = random_below(&random, CERTAIN + 1) >> round % 30;
        uint32_t read = 0;

        fault.at = random_next(&random) % (10000 * PS_PER_MS + 1);
        fault.duration = fault.at >> round % 44;
        const struct fault again = parsed(fault_text(&fault).text);

        assert_int_equal(again.at, fault.at);
        assert_int_equal(again.duration, fault.duration);
        assert_true(chance_parse(chance_text(chance).text, &read));
        assert_int_equal(read, chance);
    }
}

static void a_chance_is_a_fraction_or_a_percentage(void **state)
{
    static const char *const hundredths[] = {"0.01", ".01", "1%", "1 %", "1e-2"};
    static const char *const wrong[] = {"",    "%",     "2",    "101%", "-0.1",
                                        "nan", "1e-12", "0,01", "1%%"};
    uint32_t chance = 0;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(hundredths); index++) {
        assert_true(chance_parse(hundredths[index], &chance));
        assert_int_equal(chance, CERTAIN / 100);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(wrong); index++) {
        assert_false(chance_parse(wrong[index], &chance));
    }
}

static void a_bad_fault_is_refused_with_its_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "must start with one of drop, duplicate"},
        {"drop acks", "'acks' is no class of packets"},
        {"drop ack 3", "'3' is not of the form KEY=VALUE"},
        {"drop ack by=5us", "drop has no key 'by'; it takes from, to, nth, link"},
        {"down data link=a:b", "'data' is not of the form"},
        {"slow rank=1 at=5us", "slow has no key 'at'"},
        {"drop nth=1 nth=2", "the key nth twice"},
        {"drop nth=0", "nth takes a number from 1"},
        {"drop nth=5-2", "nth takes"},
        {"drop nth=99999999999999999999", "nth takes"},
        {"drop from=s0", "from takes a rank"},
        {"drop to=8192", "to takes a rank"},
        {"drop link=r0", "the names of two nodes"},
        {"drop link=a234567890123456789012345678901xyz:b", "the names of two nodes"},
        {"delay by=5", "with its unit"},
        {"delay by=11s", "up to 10 s"},
        {"corrupt bit=4294967295", "bit takes"},
        {"down at=1us", "needs a link"},
        {"slow factor=2", "needs a rank"},
        {"slow rank=1 factor=0", "from 1 to 1000"},
    };
    struct fault_config faults = {0};
    struct error error;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_false(fault_script_add(&faults, cases[index][0], &error));
        assert_contains(error.text, cases[index][1]);
    }
    for (uint32_t count = 0; count < MOST_FAULTS; count++) {
        assert_true(fault_script_add(&faults, "drop", &error));
    }
    assert_false(fault_script_add(&faults, "drop", &error));
    assert_contains(error.text, "at most 64 faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_fills_its_field),
        cmocka_unit_test(defaults_are_filled_in_and_printed),
        cmocka_unit_test(times_and_chances_read_back_exactly),
        cmocka_unit_test(a_chance_is_a_fraction_or_a_percentage),
        cmocka_unit_test(a_bad_fault_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
