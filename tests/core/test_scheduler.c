#include "core/random.h"
#include "core/scheduler.h"
#include "core/util.h"
#include "tests/support/test.h"

enum {
    TIMERS = 100
};

struct bench;

struct alarm {
    struct timer timer;
    struct bench *bench;
    picoseconds due;
};

struct bench {
    struct scheduler scheduler;
    struct random random;
    picoseconds unit; /* of delays */
    struct alarm alarms[TIMERS];
    struct alarm *fired;
};

static void set_at_random(struct bench *bench, struct alarm *alarm)
{
    const picoseconds delay = random_below(&bench->random, 8);

    alarm->due = delay == 7 ? NEVER : bench->scheduler.now + delay * bench->unit;
    scheduler_set(&bench->scheduler, &alarm->timer, alarm->due);
}

static void ring(struct timer *timer);

static void add_alarm(struct bench *bench)
{
    if (bench->scheduler.count < TIMERS) {
        struct alarm *const alarm = &bench->alarms[bench->scheduler.count];

        *alarm = (struct alarm){.bench = bench, .due = NEVER};
        assert_true(scheduler_add(&bench->scheduler, &alarm->timer, ring));
    }
}

static void ring(struct timer *timer)
{
    struct alarm *const alarm = CONTAINER_OF(timer, struct alarm, timer);
    struct bench *const bench = alarm->bench;

    assert_int_equal(bench->scheduler.now, alarm->due);
    bench->fired = alarm;
    alarm->due = NEVER;
    if (random_below(&bench->random, 50) == 0) {
        add_alarm(bench);
    }
    set_at_random(bench, &bench->alarms[random_below(&bench->random, bench->scheduler.count)]);
    if (random_below(&bench->random, 2)) {
        set_at_random(bench, alarm);
    }
}

static struct alarm *earliest(struct bench *bench)
{
    struct alarm *best = NULL;

    for (uint32_t index = 0; index < bench->scheduler.count; index++) {
        if (bench->alarms[index].due < (best ? best->due : NEVER)) {
            best = &bench->alarms[index];
        }
    }
    return best;
}

static void assert_order(picoseconds unit)
{
    struct bench bench = {.random = random_from(1), .unit = unit};

    for (uint32_t step = 0; step < 20000; step++) {
        if (step % 50 == 0) {
            add_alarm(&bench);
        }
        set_at_random(&bench, &bench.alarms[random_below(&bench.random, bench.scheduler.count)]);
        struct alarm *const expected = earliest(&bench);

        assert_int_equal(scheduler_next_time(&bench.scheduler), expected ? expected->due : NEVER);
        bench.fired = NULL;
        assert_int_equal(scheduler_step(&bench.scheduler), expected != NULL);
        assert_ptr_equal(bench.fired, expected);
    }
    assert_true(bench.scheduler.events > 15000);
    scheduler_destroy(&bench.scheduler);
}

static void fires_by_time_and_then_by_age(void **state)
{
    (void)state;
    assert_order(1);
}

static void keeps_the_order_of_times_that_no_key_holds(void **state)
{
    (void)state;
    assert_order((UINT64_C(1) << 40) - 2);
    assert_order(300 * PS_PER_MS + 1);
    assert_order(60000 * PS_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fires_by_time_and_then_by_age),
        cmocka_unit_test(keeps_the_order_of_times_that_no_key_holds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
