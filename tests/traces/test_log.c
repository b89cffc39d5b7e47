/* The reader of ACCL's logs. */
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "tests/support/accl_log.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/log/log.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The latest that were read. */
static struct logs logs;
static struct error error;

static int forget(void **state)
{
    (void)state;
    logs_destroy(&logs);
    logs = (struct logs){0};
    return 0;
}

static bool try_paths(const char *const *paths, size_t count)
{
    forget(NULL);
    return logs_read(paths, count, &logs, &error);
}

static bool try_texts(const char *const *texts)
{
    const char *paths[8];
    size_t count = 0;

    for (; texts[count]; count++) {
        paths[count] = scratch_text(text_of("%zu.log", count + 1), texts[count]);
    }
    return try_paths(paths, count);
}

static void read_texts(const char *const *texts)
{
    if (!try_texts(texts)) {
        fail_msg("%s", error.text);
    }
}

static const char *all_of(const struct notes *notes)
{
    const char *text = "";

    for (uint32_t index = 0; index < notes->count; index++) {
        text = text_of("%s%s\n", text, notes->kept[index].text);
    }
    return text;
}

static uint64_t fact(uint32_t run, enum fact_name name)
{
    return logs.runs.items[run].of[name].value;
}

/* A number that depends on all that was read, except where it stood. */
static uint64_t summary(void)
{
    uint64_t sum = logs.contradictions.count;

    for (const struct rank_log *log = logs.ranks.items; log < logs.ranks.items + logs.ranks.count;
         log++) {
        const struct log_stream *const streams[] = {log->out, log->err};
        uint64_t hash = random_at(log->run, log->rank);

        for (uint32_t name = 0; name < SHARED_FACTS; name++) {
            hash = random_at(hash, fact(log->run, name));
        }
        for (size_t stream = 0; stream < 2; stream++) {
            for (size_t at = 0; streams[stream] && at < streams[stream]->values.count; at++) {
                const struct logged_value *const value = &streams[stream]->values.items[at];

                hash = random_at(random_at(hash, value->kind * 16 + value->test), value->index);
                hash = random_at(hash, (uint64_t)(int64_t)value->value);
            }
        }
        sum += hash;
    }
    return sum;
}

static void assert_reads_as(uint64_t expected, const char *const *texts)
{
    read_texts(texts);
    assert_int_equal(summary(), expected);
}

static double last_value(const struct log_stream *stream, enum logged_kind kind, uint32_t index)
{
    for (size_t at = stream->values.count; at-- > 0;) {
        if (stream->values.items[at].kind == kind && stream->values.items[at].index == index) {
            return stream->values.items[at].value;
        }
    }
    fail_msg("no value of kind %d has index %u", kind, index);
    return 0;
}

static void a_whole_log_gives_its_program_and_values(void **state)
{
    (void)state;
    read_texts(TEXTS(made_both(first_allreduce(80)), made_both(second_allreduce(96))));
    assert_int_equal(logs.runs.count, 2);
    assert_int_equal(fact(1, FACT_COUNT), 96);
    assert_int_equal(fact(1, FACT_TEST), OP_ALLREDUCE);
    assert_int_equal(fact(1, FACT_RX_BUFFERS), 2);
    assert_int_equal(fact(1, FACT_EAGER_BYTES), 64);
    assert_int_equal(fact(1, FACT_PAGE_BYTES), 2 * MIB);
    assert_int_equal(fact(1, FACT_COMMIT), 0xa0ba7e);
    assert_true(last_value(logs.ranks.items[0].err, LOGGED_INBOUND, 1) == 10);
    assert_true(last_value(logs.ranks.items[0].err, LOGGED_RX_SEQUENCE, 1) == 9);
    assert_true(last_value(logs.ranks.items[0].err, LOGGED_RX_TAG, 0) == TAG_ANY);
    assert_true(last_value(logs.ranks.items[1].out, LOGGED_WRONG, 0) == 95);
    assert_true(last_value(logs.ranks.items[1].out, LOGGED_ELEMENT, 95) == 95);
    assert_string_equal(all_of(&logs.assumptions), "");
    assert_string_equal(all_of(&logs.contradictions), "");
    assert_string_equal(all_of(&logs.gaps), "only rank 0 of 2 is logged\n");
}

static void every_form_reads_the_same(void **state)
{
    static const char *const changes[][2] = {
        {"\n", " "},           {"\n", "\r\n"},
        {"\n", "\n> "},        {"\n", "\033[0m\n\033[1;31m"},
        {"\n", "[0m [31m[1m"}, {"\n", "<br>"},
        {"\n", "\\n"},         {"\n", "\n2024-06-03T09:00:00.1Z "},
        {": ", ": \033[32m"},  {" ", "\n"},
        {" ", "\u00A0"},       {">", "&gt;"},
        {"'", "\u2019"},       {"_", "\\_"},
        {"\n", "\"\n\""},      {"\n", "\nrun.log:"},
    };
    const char *const out = made_stdout(second_allreduce(32));
    const char *const err = made_stderr(second_allreduce(32));
    const char *const plain = text_of("%s%s", out, err);
    const char *const rest = strstr(err, "Reducing");

    (void)state;
    read_texts(TEXTS(plain));
    const uint64_t expected = summary();

    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        assert_reads_as(expected,
                        TEXTS(with_all_replaced(plain, changes[index][0], changes[index][1])));
    }
    assert_reads_as(expected, TEXTS(text_of("%s%s", err, out)));
    assert_reads_as(expected, TEXTS(out, err));
    assert_reads_as(expected, TEXTS(err, out));
    assert_reads_as(expected,
                    TEXTS(text_of("%s%s%s%s", text_before(out, "Start"),
                                  text_before(err, "Reducing"), strstr(out, "Start"), rest)));
    assert_reads_as(
        expected, TEXTS(text_of("I get 31 errors!\n```text\n%s```\nand\n```\n%s```\n", out, err)));
}

static void utf16_reads_the_same(void **state)
{
    const char *const plain = made_both(second_allreduce(32));
    const size_t length = strlen(plain);
    uint16_t *const wide = test_calloc(length + 1, sizeof *wide);

    (void)state;
    wide[0] = 0xFEFF;
    for (size_t index = 0; index < length; index++) {
        wide[index + 1] = (uint8_t)plain[index];
    }
    const char *const path = scratch_bytes("wide.log", wide, 2 * (length + 1));

    test_free(wide);
    read_texts(TEXTS(plain));
    const uint64_t expected = summary();

    assert_true(try_paths(&path, 1));
    assert_int_equal(summary(), expected);
}

static struct made_log of_rank(uint32_t rank, struct made_log log)
{
    log.rank = rank;
    log.second += rank;
    return log;
}

/* The lines of two processes in turn, each after its tag. */
static const char *tagged(const char *const texts[2], const char *const tags[2])
{
    const char *rest[2] = {texts[0], texts[1]};
    const char *mixed = "";

    for (size_t turn = 0; *rest[0] || *rest[1]; turn = 1 - turn) {
        const int length = (int)strcspn(rest[turn], "\n");

        mixed = text_of("%s%s%.*s\n", mixed, tags[turn], length, rest[turn]);
        rest[turn] += length + (rest[turn][length] != '\0');
    }
    return mixed;
}

static void tags_tell_ranks_apart(void **state)
{
    static const char *const tags[][2] = {
        {"[1,0]<stdout>:", "[1,1]<stdout>:"},
        {"[prterun-a-7@1,0]<stderr>: ", "[prterun-a-7@1,1]<stderr>: "},
        {"[0] ", "[1] "},
        {" 0: ", " 1: "},
    };
    const char *const *const texts =
        TEXTS(made_both(second_allreduce(4)), made_both(of_rank(1, second_allreduce(4))));

    (void)state;
    read_texts(texts);
    assert_int_equal(logs.runs.count, 1);
    assert_contains(all_of(&logs.assumptions), "rank 1's part of run 1");
    const uint64_t expected = summary();

    for (size_t index = 0; index < ARRAY_LENGTH(tags); index++) {
        assert_reads_as(expected, TEXTS(tagged(texts, tags[index])));
    }
    assert_false(try_texts(TEXTS(tagged(texts, TEXTS("", "")))));
    assert_contains(error.text, "several ranks seem to be mixed");
}

static void streams_find_their_run(void **state)
{
    const char *const first = made_stderr(first_allreduce(32));
    const char *const out = made_stdout(second_allreduce(32));
    const char *const err = made_stderr(second_allreduce(32));

    (void)state;
    read_texts(TEXTS(first, text_of("%s%s", out, err)));
    const uint64_t expected = summary();

    assert_reads_as(expected, TEXTS(text_of("%s%s%s", first, out, err)));
    assert_reads_as(expected, TEXTS(text_of("%s%s%s", first, err, out)));
    assert_reads_as(expected, TEXTS(first, out, err));
    assert_contains(all_of(&logs.assumptions), "as their addresses agree");

    read_texts(TEXTS(first, out));
    assert_int_equal(logs.runs.count, 2);
    assert_contains(all_of(&logs.gaps), "run 1, rank 0: no stdout");
    assert_contains(all_of(&logs.gaps), "run 2, rank 0: no stderr");
}

static void time_stamps_gather_ranks_into_runs(void **state)
{
    const char *const first = made_both(first_allreduce(32));
    const char *const second = made_both(second_allreduce(32));
    const char *const first_peer = made_both(of_rank(1, first_allreduce(32)));
    const char *const second_peer = made_both(of_rank(1, second_allreduce(32)));

    (void)state;
    read_texts(TEXTS(first, first_peer, second, second_peer));
    assert_int_equal(logs.runs.count, 2);
    assert_reads_as(summary(), TEXTS(first, second, second_peer, first_peer));

    read_texts(TEXTS(first, second_peer));
    assert_int_equal(logs.runs.count, 2);
    read_texts(TEXTS(second, first));
    assert_contains(all_of(&logs.assumptions), "run 2 came 100 s before run 1");
    read_texts(TEXTS(second, second));
    assert_contains(all_of(&logs.assumptions), "one PID and time stamp");
}

static void either_stream_alone_gives_the_program(void **state)
{
    (void)state;
    for (uint32_t index = 0; index < 4 * (MOST_TESTS + 1); index++) {
        const struct made_log made = {.ranks = 2 + index % 5,
                                      .rank = index % 2,
                                      .test = index / 4 < MOST_TESTS ? all_tests[index / 4] : 0,
                                      .count = 100 + index,
                                      .repetitions = 1 + index % 3,
                                      .is_on_card = index & 1,
                                      .is_eager = index & 2,
                                      .commit = "723d8e"};
        const char *const texts[] = {made_stdout(made), made_both(made), made_stderr(made)};

        for (size_t form = 0; form < ARRAY_LENGTH(texts); form++) {
            read_texts(TEXTS(texts[form]));
            assert_string_equal(all_of(&logs.contradictions), "");
            assert_int_equal(logs.ranks.count, 1);
            assert_int_equal(logs.ranks.items[0].rank, made.rank);
            assert_int_equal(fact(0, FACT_RANKS), made.ranks);
            assert_int_equal(fact(0, FACT_TEST), made.test);
            assert_int_equal(fact(0, FACT_COUNT), made.count);
            assert_int_equal(fact(0, FACT_REPETITIONS), made.repetitions);
            assert_int_equal(fact(0, FACT_IN_HOST_MEMORY), !made.is_on_card);
            assert_int_equal(fact(0, FACT_RX_BUFFERS), made.ranks + (made.is_eager ? 2 : 0));
            assert_int_equal(fact(0, FACT_SPARE_BYTES), made.is_eager ? 8 * MIB : 4 * MIB);
        }
        assert_contains(all_of(&logs.assumptions), "(from the buffers' sizes)");
    }
}

static void items_become_elements(void **state)
{
    struct made_log made = second_allreduce(8);

    (void)state;
    made.test = OP_GATHER;
    made.factor = 3;
    read_texts(TEXTS(made_stdout(made)));
    assert_true(last_value(logs.ranks.items[0].out, LOGGED_ELEMENT, 13) == 39);

    made.test = OP_SCATTER;
    made.rank = 1;
    read_texts(TEXTS(with_last_replaced(made_stdout(made), "(21 ", "(4294967295 ")));
    assert_true(last_value(logs.ranks.items[0].out, LOGGED_ELEMENT, 7) == -1);
    assert_string_equal(all_of(&logs.contradictions), "");
}

static void an_excerpt_borrows_from_another_run(void **state)
{
    const char *const dumps = strstr(made_stderr(first_allreduce(48)), "Reducing data...") + 16;

    (void)state;
    read_texts(TEXTS(dumps, made_both(second_allreduce(48))));
    assert_int_equal(fact(0, FACT_COUNT), 48);
    assert_int_equal(logs.ranks.items[0].err->values.items[0].test, 0);
    assert_contains(all_of(&logs.assumptions), "allreduce, count 48, host memory");
    assert_contains(all_of(&logs.assumptions), "(as in another run)");

    assert_false(try_texts(TEXTS(dumps)));
    assert_contains(error.text, "1.log does not give the test, the count, where the buffers are;");
}

static void the_last_dump_follows_a_test_that_is_left_out(void **state)
{
    static const char *const cuts[] = {"Set max eager", "Rank 0 passed", "Spare RX Buffer 1"};
    const char *const whole = made_stderr(first_allreduce(48));
    const char *const end = strstr(strstr(whole, "Reducing"), "> rank 1");

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cuts); index++) {
        read_texts(TEXTS(text_of("%s[...]\n%s", text_before(whole, cuts[index]), end),
                         made_both(second_allreduce(48))));
        const struct log_stream *const err = logs.ranks.items[0].err;

        assert_int_equal(fact(0, FACT_RX_BUFFERS), 2);
        assert_true(last_value(err, LOGGED_INBOUND, 1) == 6);
        for (size_t at = 0; at < err->values.count; at++) {
            const struct logged_value *const value = &err->values.items[at];

            if (value->kind == LOGGED_INBOUND || value->kind == LOGGED_RX_LENGTH) {
                assert_int_equal(value->test, value->value == 0 ? BEFORE_TESTS : 0);
            }
        }
    }
}

static void what_is_left_out_is_noted(void **state)
{
    const char *const whole = made_stdout(second_allreduce(32));

    (void)state;
    read_texts(TEXTS(text_of("%s[...]\n%s", text_before(whole, "5th"), strstr(whole, "32th"))));
    assert_contains(all_of(&logs.gaps), "counts 31 errors, and lists only 4 of them");
    read_texts(TEXTS(text_before(whole, "000 != 8.0")));
    assert_contains(all_of(&logs.gaps), "1.log:13 is cut short");
    assert_contains(all_of(&logs.gaps), "its stdout stops before the verdict");
    assert_string_equal(all_of(&logs.contradictions), "");
}

static void contradictions_are_named(void **state)
{
    static const char *const changes[][3] = {
        {"31 errors", "20 errors", "counts 20 errors, but 31 are listed"},
        {"31 errors!", "Test is successful!", "counts 0 errors"},
        {"!= 8.0", "!= 9.0", "item 5 of this allreduce should be 8, not 9"},
        {"(4.0", "(8.0", "item 5 is called incorrect, but is right"},
        {"\n5th item is incorrect! (4.000000 != 8", "\n4th item is incorrect! (3 != 6", "repeated"},
        {"count:32", "count:64", "1.log:1 gives count 32, but"},
        {"0/64", "0/128", "gives rx buffer size 128"},
        {"Reducing data", "Gathering data", "gives allgather"},
    };
    const char *const whole = made_both(second_allreduce(32));

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        read_texts(TEXTS(with_last_replaced(whole, changes[index][0], changes[index][1])));
        assert_contains(all_of(&logs.contradictions), changes[index][2]);
    }
}

/* `import` must not write what `run` would refuse. */
static void what_no_card_could_show_is_named(void **state)
{
    static const char *const changes[][3] = {
        {"> rank 1", "> rank 2", "dumps rank 2, but the run has rank count 2"},
        {"Spare RX Buffer 1", "Spare RX Buffer 2", "dumps rx buffer 2, but the run has"},
        {"src: 0", "src: 4294967296", "does not fit in 32 bits"},
    };
    const char *const whole = made_both(second_allreduce(32));

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        read_texts(TEXTS(with_last_replaced(whole, changes[index][0], changes[index][1])));
        assert_contains(all_of(&logs.contradictions), changes[index][2]);
    }
    assert_true(logs_have_valid_settings(&logs, &error));
    read_texts(TEXTS(with_last_replaced(whole, "eager size: 64", "eager size: 4194304")));
    assert_false(logs_have_valid_settings(&logs, &error));
    assert_contains(error.text, "they are 64, 4,194,304 and 4,194,304");
}

static void bad_input_is_named(void **state)
{
    static const char *const changes[][3] = {
        {"outbound seq number 1", "outbound seq number one", "has 'one'"},
        {"outbound seq number 1", "outbound seq number 1x", "has '1x'"},
        {"outbound seq number 1", "outbound seq number 1,001", "has '1,001'"},
        {"src: 0", "src: 0.5", "has '0.5'"},
        {"> rank 1", "> rank 1b", "has '1b'"},
        {"a0ba7e", "a0ba7ez", "has 'a0ba7ez'"},
        {"80.5", "80.5e", "has '80.5e'"},
        {"31 errors", "1,031 errors", "1.log:41: a line of ACCL's has '1,031'"},
        {"31 errors", "-31 errors", "has '-31'"},
        {"31 errors", "\u221231 errors", "has '\u221231'"},
        {"31 errors", "5.31 errors", "has '5.31'"},
        {"31 errors", "1e31 errors", "has '1e31'"},
        {"31 errors", "31k errors", "has '31k'"},
        {"20th", "1,020th", "has '1,020th'"},
        {"'-y' '10'", "'-y' '13'", "the program has no test -y 13"},
        {"size 2 ", "size 99999 ", "rank count 99,999 cannot be simulated"},
        {"] rank 0", "] rank 7", "there is no rank 7 among 2"},
        {"a0ba7e", "723d8e", "not of the same cards"},
    };
    const char *const whole = made_both(second_allreduce(32));

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        assert_false(try_texts(
            TEXTS(with_last_replaced(whole, changes[index][0], changes[index][1]), whole)));
        assert_contains(error.text, changes[index][2]);
    }
    assert_false(try_texts(TEXTS(whole, "make: 3 errors!\n")));
    assert_contains(error.text, "2.log is no log of ACCL's");
    assert_false(try_texts(TEXTS("")));

    struct made_log large = first_allreduce(1 << 20);

    large.repetitions = 500;
    assert_false(try_texts(TEXTS(made_stdout(large))));
    assert_contains(error.text, "its results come to 4,000 MiB");

    const char *runs = "";

    large = first_allreduce(8);
    large.repetitions = 2;
    for (int run = 0; run < 101; run++) {
        runs = text_of("%s%s", runs,
                       with_all_replaced(made_stdout(large), "'-n' '2'", "'-n' '10000'"));
    }
    assert_false(try_texts(TEXTS(runs)));
    assert_contains(error.text, "repeat their tests 1,010,000 times");
}

/* Whatever is cut out, the values that remain have a place in their run. */
static void any_damage_is_survived(void **state)
{
    struct made_log made = second_allreduce(4);

    (void)state;
    made.test = ALL_TESTS;
    const char *const whole = made_both(made);
    const size_t length = strlen(whole);

    for (uint64_t seed = 0; seed < 400; seed++) {
        const int cut = (int)(random_at(seed, 0) % length);

        if (!try_texts(TEXTS(text_of("%.*s%s", cut, whole, whole + random_at(seed, 1) % length)))) {
            assert_contains(error.text, "1.log");
            continue;
        }
        for (size_t index = 0; index < logs.ranks.count; index++) {
            const struct rank_log *const log = &logs.ranks.items[index];

            assert_in_range(log->rank, 0, fact(log->run, FACT_RANKS) - 1);
            for (size_t at = 0; log->err && at < log->err->values.count; at++) {
                const uint32_t test = log->err->values.items[at].test;

                assert_true(test >= MOST_TESTS ||
                            test < run_test_count(&logs.runs.items[log->run]));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_log_gives_its_program_and_values),
        cmocka_unit_test(every_form_reads_the_same),
        cmocka_unit_test(utf16_reads_the_same),
        cmocka_unit_test(tags_tell_ranks_apart),
        cmocka_unit_test(streams_find_their_run),
        cmocka_unit_test(time_stamps_gather_ranks_into_runs),
        cmocka_unit_test(either_stream_alone_gives_the_program),
        cmocka_unit_test(items_become_elements),
        cmocka_unit_test(an_excerpt_borrows_from_another_run),
        cmocka_unit_test(the_last_dump_follows_a_test_that_is_left_out),
        cmocka_unit_test(what_is_left_out_is_noted),
        cmocka_unit_test(contradictions_are_named),
        cmocka_unit_test(what_no_card_could_show_is_named),
        cmocka_unit_test(bad_input_is_named),
        cmocka_unit_test(any_damage_is_survived),
    };

    return cmocka_run_group_tests(tests, NULL, forget);
}
