/* Tables in each form that people bring, and their way into a call. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/random.h"
#include "sim/element.h"
#include "sim/table/inputs.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define PLAIN "1.5,-2,3\n4,5000,-0.25\n"

struct sample {
    const char *text;
    const char *outcome; /* the table as plain CSV, or part of the error */
};

/* For the caller to free. */
static char *csv_of(enum cclo_type type, const void *elements, size_t count, size_t columns)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    assert_non_null(out);
    table_write_csv(out, type, elements, count, columns);
    fclose(out);
    return text;
}

static struct table table_at(const char *path)
{
    struct table table;
    struct error error;

    if (!table_read(path, &table, &error)) {
        fail_msg("%s\n%s", error.text, scratch_read(path, NULL));
    }
    return table;
}

static void assert_reads_as(const char *path, const char *plain)
{
    struct table table = table_at(path);
    struct error error;
    const enum cclo_type type = table.stated_type ? table.type : CCLO_FLOAT64;
    void *const elements = table_elements(&table, type, &error);

    assert_non_null(elements);
    char *const text = csv_of(type, elements, table.cells.count, table.columns);

    assert_string_equal(text, plain);
    assert_string_equal(table.warning.text, "");
    free(text);
    free(elements);
    table_destroy(&table);
}

static void assert_refused(const char *path, const char *message)
{
    struct table table;
    struct error error;

    if (table_read(path, &table, &error)) {
        fail_msg("not refused:\n%s", scratch_read(path, NULL));
    }
    assert_contains(error.text, path);
    assert_contains(error.text, message);
}

static void check_samples(void (*check)(const char *, const char *), const struct sample *samples,
                          size_t count)
{
    for (size_t index = 0; index < count; index++) {
        check(scratch_text("table", samples[index].text), samples[index].outcome);
    }
}

static void separated_text_reads_in_every_dialect(void **state)
{
    static const struct sample samples[] = {
        {PLAIN, PLAIN},
        {"\xEF\xBB\xBF 1.5, -2, +3\r\n4, 5e3, -.25", PLAIN},
        {"1,5;-2;3\n4;5.000;-0,25\n", PLAIN},
        {"1,5;\u22122;3\n4;5\u00A0000;\u22120,25\n", PLAIN},
        {"1.5\t-2\t3\t\n\n4\t5,000\t-0.25\t\n", PLAIN},
        {"1.5,\t-2,\t3\n4,\t5000,\t-0.25\n", PLAIN},
        {"  1.5  -2 \t3.\n# a comment\n  4  5000  -2.5E-01 \n", PLAIN},
        {"\"1,5\",\"-2\",\"3\"\n\"4\",\"5000\",\"-0,25\"\n", PLAIN},
        {"sep=:\n1.5:-2:3\n4:5000:-0.25\n", PLAIN},
        {"Run 7; rank 0,,\nExported,2031,\n,,\n\"a,\n\"\"b\"\"\",c,d\n" PLAIN ",,\n", PLAIN},
        {"x[0],x[1],x[2]\n" PLAIN, PLAIN},
        {",,\n,a,b,c\n,1.5,-2,3\n,4,5000,-0.25\n", PLAIN},
        {",0,1,2\n0,1.5,-2,3\n1,4,5000,-0.25\n", PLAIN},
        {"\"\",\"V1\",\"V2\",\"V3\"\n\"top\",1.5,-2,3\n\"low\",4,5000,-0.25\n", PLAIN},
        {"Unnamed: 0,a,b,c\n0,1.5,-2,3\n1,4,5000,-0.25\n", PLAIN},
        {"Unnamed: 0,a,b,c\n,1.5,-2,3\n,4,5000,-0.25\n", PLAIN},
        {"| a | b | c |\n|---|---|---|\n| 1.5 | -2 | 3 |\n| 4 | 5000 | -0.25 |\n", PLAIN},
        {"I got 2 rows:\n```csv\n" PLAIN "```\nand 1 is wrong\n", PLAIN},
        {"0,1\n2,3\n", "0,1\n2,3\n"},
        {"sep=;\n1,5\n2\n", "1.5\n2\n"},
        {"sep=,\n1,05\n", "1,5\n"},
        {"1.234,2.345\n", "1.234,2.345\n"},
        {"NaN,-Inf,infinity,-0\n", "nan,-inf,inf,-0\n"},
    };
    static const char utf16[] = "\xFF\xFE"
                                "1\0\t\0\x12\x22"
                                "2\0\r\0\n\0";

    (void)state;
    check_samples(assert_reads_as, samples, ARRAY_LENGTH(samples));
    assert_reads_as(scratch_bytes("table", utf16, sizeof utf16 - 1), "1,-2\n");
}

static void doubtful_text_is_refused_with_line_and_value(void **state)
{
    static const struct sample samples[] = {
        {"\n\n", "has no numbers"},
        {"1,2,3\n\n4,5\n", "line 3 has 2 values, from '4,5', but line 1 has 3"},
        {"1,2\n3,4\n5\n", "line 3 has 1 value"},
        {"1,2\n3,x\n", "line 2: 'x' is not a number"},
        {"1,O,3\n4,5,6\n", "line 1: 'O' is not a number"},
        {"l,2,3\n4,5,6\n", "line 1: 'l' is not a number"},
        {"1.2.3\n4\n", "line 1: '1.2.3' is not a number"},
        {"#DIV/0!\n4\n", "line 1: '#DIV/0!' is not a number"},
        {"a,1,2\nb,3,4\n", "line 1: 'a' is not a number"},
        {"1,2\nTotal,3\n", "line 2: 'Total' is not a number"},
        {"1,2\n3,4\n[1] a note\n", "line 3: '[1] a note' is not a number"},
        {"\"a\nb\",c\n1,\"2\n", "line 3: '\"2' is not a number"},
        {"1,2,3\n4,,6\n", "line 2: a number is missing"},
        {",7,3\n4,5,6\n", "line 1: a number is missing"},
        {"1,2\n,4,5\n", "line 2: a number is missing"},
        {"1\n\"\"\n3\n", "line 2: a number is missing"},
        {"7;1,234\n", "line 1: '1,234' may have decimals or a mark for thousands"},
        {"7;8\n1.234;9\n", "line 2: '1.234' may have decimals"},
        {"1,5;2\n2.5;3\n", "line 2: '2.5' does not fit the decimal mark ','"},
        {"1,5\n2,05\n", "line 2: '2,05' may be one number or two"},
        {"value\n1,5\n2,5\n", "line 2: '1,5' may be one number or two"},
        {"1,5\n2\n", "add a first line 'sep=;'"},
        {"```\n1\n```\n```\n2\n```\n", "line 4: a second fenced block"},
        {"PK\3\4", "is a zip archive"},
    };

    (void)state;
    check_samples(assert_refused, samples, ARRAY_LENGTH(samples));
    assert_refused(scratch_path("absent"), "cannot read");
}

static void labels_that_are_numbers_draw_a_warning(void **state)
{
    static const struct sample samples[] = {
        {"0,1,2\n7,8,9\n", "line 1 counts up from 0, and is read as data"},
        {"id,a\n1,5\n2,5\n3,5\n", "the column 'id' counts the rows"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(samples); index++) {
        struct table table = table_at(scratch_text("table", samples[index].text));

        assert_int_equal(table.cells.count, 6);
        assert_contains(table.warning.text, samples[index].outcome);
        table_destroy(&table);
    }
}

static void tensors_read_as_they_are_printed(void **state)
{
    static const struct sample samples[] = {
        {"[rank 0] out: tensor([[ 1.5000e+00, -2.0000e+00,  3.0000e+00],\n"
         "        [ 4.0000e+00,  5.0000e+03, -2.5000e-01]], device='cuda:0',\n"
         "       dtype=torch.float16, grad_fn=<AddBackward0>)\n",
         PLAIN},
        {"```python\n>>> a\narray([[1.5, -2., 3.],\n [4., 5000., -0.25]], shape=(2, 3))\n```",
         PLAIN},
        {"[[ 1.5 -2.\n   3. ]\n [ 4.  5000. -0.25]]", PLAIN},
        {"rank 0 has [[[1.5, -2, 3]], [[4, 5000, \u22120.25,],]]", PLAIN},
        {"[1.5, -2, 3],\n[4, 5000, -0.25]\n", PLAIN},
        {"[tensor([1.5, -2., 3.], device='cuda:0'), tensor([4., 5000., -0.25])]", PLAIN},
        {"tensor([nan, inf,\n -inf, -50.])", "nan,inf,-inf,-50\n"},
        {"array([9007199254740993, -9223372036854775808], dtype=int64)",
         "9007199254740993,-9223372036854775808\n"},
        {"tensor([0.1000], dtype=torch.float16)", "0.1\n"},
    };

    (void)state;
    check_samples(assert_reads_as, samples, ARRAY_LENGTH(samples));
}

static void broken_tensors_are_refused(void **state)
{
    static const struct sample samples[] = {
        {"tensor([[1, 2],\n ...,\n [3, 4]])",
         "line 2: '...' stands for numbers that were left out"},
        {"[1 2 \u2026 9]", "torch.set_printoptions(profile=\"full\")"},
        {"[[1, 2],\n [3]]", "line 2: a list of 1 ends, but those before it have 2"},
        {"[[1, 2], [3, 4]", "is cut off"},
        {"[[1, 2], 3]", "do not nest"},
        {"[1, [2]]", "do not nest"},
        {"[1,, 2]", "a number is missing"},
        {"[1, None]", "'None' is not a number"},
        {"[1,5 2,5]", "commas part some numbers and spaces others"},
        {"tensor([])", "a list has no numbers"},
        {"tensor([1])\ntensor([2])", "line 2: more follows the end of the tensor"},
        {"[1, 2]]", "more follows"},
        {"tensor([1], dtype=torch.qint8)", "dtype=torch.qint8 is not known"},
    };

    (void)state;
    check_samples(assert_refused, samples, ARRAY_LENGTH(samples));
}

static const char *npy_file(char version, const char *type, const char *order, const char *shape,
                            const void *data, size_t data_bytes)
{
    char bytes[256] = "\x93NUMPY";
    const size_t start = version == 1 ? 10 : 12;
    const int length =
        snprintf(bytes + start, sizeof bytes - start,
                 "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }  \n", type, order, shape);

    bytes[6] = version;
    bytes[8] = (char)length;
    memcpy(bytes + start + length, data, data_bytes);
    return scratch_bytes("table.npy", bytes, start + (size_t)length + data_bytes);
}

#define DATA(bytes) bytes, sizeof(bytes) - 1

static void npy_reads_in_every_layout(void **state)
{
    (void)state;
    assert_reads_as(npy_file(1, "<f2", "False", "(2,)", DATA("\0\x3E\0\xC0")), "1.5,-2\n");
    assert_reads_as(npy_file(2, ">f4", "False", "()", DATA("\x3F\xC0\0\0")), "1.5\n");
    assert_reads_as(npy_file(3, "<f8", "False", "(1L,)", DATA("\0\0\0\0\0\0\xF8\x3F")), "1.5\n");
    assert_reads_as(npy_file(1, ">i2", "False", "(2, 1)", DATA("\xFF\xFE\1\0")), "-2\n256\n");
    assert_reads_as(npy_file(1, "<u4", "False", "(1,)", DATA("\xFF\xFF\xFF\xFF")), "4294967295\n");
    assert_reads_as(npy_file(1, ">i8", "False", "(1,)", DATA("\0\x20\0\0\0\0\0\1")),
                    "9007199254740993\n");
    assert_reads_as(npy_file(1, "|i1", "True", "(2, 3)", DATA("\1\4\2\5\3\xFA")),
                    "1,2,3\n4,5,-6\n");
    assert_reads_as(npy_file(1, "|u1", "True", "(2, 2, 2)", DATA("\1\5\3\7\2\6\4\xFF")),
                    "1,2\n3,4\n5,6\n7,255\n");
}

static void bad_npy_is_refused(void **state)
{
    (void)state;
    assert_refused(npy_file(4, "|u1", "False", "(1,)", DATA("\1")), "of version 4");
    assert_refused(npy_file(1, "<c8", "False", "(1,)", DATA("")), "holds the type <c8");
    assert_refused(npy_file(1, "|u1", "Maybe", "(1,)", DATA("\1")), "header is damaged");
    assert_refused(npy_file(1, "|u1", "False", "(4294967296, 4294967296)", DATA("")), "damaged");
    assert_refused(npy_file(1, "|u1", "False", "(99999999999,)", DATA("\1")), "it is cut off");
    assert_refused(npy_file(1, "|u1", "False", "(1,)", DATA("\1\2")), "keep one array in a file");
    assert_refused(npy_file(1, "|u1", "False", "(0, 3)", DATA("")), "has no numbers");
    assert_refused(scratch_text("table.npy", "\x93NUMPY"), "cut off in its header");

    const char *const huge = npy_file(1, "|u1", "False", "(67108865,)", DATA(""));
    size_t header_bytes = 0;

    scratch_read(huge, &header_bytes);
    assert_int_equal(truncate(huge, (off_t)header_bytes + 67108865), 0);
    assert_refused(huge, "more than the limit of 67,108,864 numbers");
}

static void damage_gives_a_table_or_a_message(void **state)
{
    static const char marks[] = "[](),;\t\n\"'.-e0= \xE2";
    const char *const paths[] = {
        npy_file(1, "<i2", "True", "(2, 2)", DATA("abcdefgh")),
        scratch_text("sheet", "sep=;\nt\n;\"a\";b\n0;1,5;2\n1;3;\"4\"\n"),
        scratch_text("tensor", "```\ntensor([[1., 2e3],\n [3, nan]], dtype=torch.int32)\n```"),
    };

    (void)state;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        size_t length = 0;
        char *const bytes = scratch_read(paths[seed % ARRAY_LENGTH(paths)], &length);
        struct table table;
        struct error error;

        for (uint64_t hit = 0; hit <= seed % 4; hit++) {
            bytes[random_at(seed, hit) % length] = marks[random_at(seed, hit + 8) % sizeof marks];
        }
        length = seed % 5 == 0 ? random_at(seed, 16) % length : length;
        if (table_read(scratch_bytes("damaged", bytes, length), &table, &error)) {
            assert_true(table.columns > 0 && table.cells.count % table.columns == 0);
            table_destroy(&table);
        } else {
            assert_contains(error.text, "damaged");
        }
    }
}

static void what_is_written_reads_back_the_same(void **state)
{
    uint64_t bits[240];

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(bits); index++) {
        bits[index] = random_at(1, index);
    }
    for (enum cclo_type type = CCLO_FLOAT16; type <= CCLO_INT64; type++) {
        const size_t bytes = cclo_type_bytes(type);
        const size_t count = sizeof bits / bytes;
        char *const text = csv_of(type, bits, count, type == CCLO_INT32 ? 7 : 6);
        struct table table = table_at(scratch_text("table", text));
        struct error error;
        char *const elements = table_elements(&table, type, &error);

        assert_non_null(elements);
        assert_int_equal(table.columns, type == CCLO_INT32 ? 1 : 6);
        for (size_t index = 0; index < count; index++) {
            if (!isnan(element_real(type, bits, index))) {
                assert_memory_equal(elements + index * bytes, (char *)bits + index * bytes, bytes);
            }
        }
        free(elements);
        free(text);
        table_destroy(&table);
    }
    assert_string_equal(real_text(CCLO_FLOAT32, 0.1F).text, "0.1");
    assert_string_equal(real_text(CCLO_FLOAT16, 65504).text, "65504");
}

struct loading {
    const char *texts[3];
    struct job_call call; /* a count of 0 is not given, and nor is float32 */
    const char *message;
};

static bool load(const struct loading *loading, struct job_call *call, struct inputs *inputs,
                 struct error *error)
{
    static const char *const names[] = {"first", "second", "third"};
    const char *paths[ARRAY_LENGTH(names)];
    struct input_files files = {
        paths, 0, 2, loading->call.count > 0, loading->call.type != CCLO_FLOAT32, false};

    for (; files.count < ARRAY_LENGTH(names) && loading->texts[files.count]; files.count++) {
        paths[files.count] = scratch_text(names[files.count], loading->texts[files.count]);
    }
    *call = loading->call;
    return inputs_load(&files, call, inputs, error);
}

#define CALL(name, ...)                                                                            \
    {                                                                                              \
        .operation = OP_##name, __VA_ARGS__                                                        \
    }

static void inputs_give_the_count_and_the_type(void **state)
{
    const struct loading shared = {{PLAIN}, CALL(SCATTER, .type = CCLO_FLOAT32, .root = 1), NULL};
    const struct loading each = {{"1,2", "tensor([3, 9007199254740993.], dtype=torch.int64)"},
                                 CALL(ALLGATHER, .type = CCLO_FLOAT32, .count = 2),
                                 NULL};
    struct job_call call;
    struct inputs inputs;
    struct error error;

    (void)state;
    assert_true(load(&shared, &call, &inputs, &error));
    assert_int_equal(call.count, 3);
    assert_int_equal(inputs.columns, 3);
    assert_true(element_real(CCLO_FLOAT32, call.input.given[1], 5) == -0.25);
    assert_string_equal(inputs.warning.text, "");
    inputs_destroy(&inputs);

    assert_true(load(&each, &call, &inputs, &error));
    assert_int_equal(call.type, CCLO_INT64);
    assert_int_equal(element_integer(CCLO_INT64, call.input.given[0], 1), 2);
    assert_int_equal(element_integer(CCLO_INT64, call.input.given[1], 1), 9007199254740993);
    inputs_destroy(&inputs);
}

static void inputs_that_do_not_fit_are_refused(void **state)
{
    static const struct loading loadings[] = {
        {{"1,2,3"}, CALL(ALLTOALL, .type = CCLO_INT32), "3 numbers, which alltoall cannot cut"},
        {{"1,2", "3"}, CALL(REDUCE, .type = CCLO_INT32), "second has 1 number, but"},
        {{"1", "2", "3"}, CALL(REDUCE, .type = CCLO_INT32), "given 3 times for 2 ranks"},
        {{"1,2"}, CALL(COPY, .count = 1), "--count 1 does not fit"},
        {{"1"}, CALL(BARRIER, .count = 1), "barrier has no data"},
        {{PLAIN}, CALL(COPY, .type = CCLO_INT32), "row 0, column 0 (counted from 0): int32 cannot"},
        {{"1\n2147483648"}, CALL(COPY, .type = CCLO_INT32), "row 1, column 0"},
        {{"9223372036854775808"}, CALL(COPY, .type = CCLO_INT64), "int64 cannot hold"},
        {{"nan"}, CALL(COPY, .type = CCLO_INT64), "int64 cannot hold nan"},
        {{"1,65520"}, CALL(COPY, .type = CCLO_FLOAT16), "float16 cannot hold 65520"},
        {{"a,b\n1,2\n\n3,16777217"},
         CALL(COPY, .type = CCLO_FLOAT32),
         "line 4: float32 cannot hold 16777217, and no type is stated; give one with --dtype"},
        {{"1,2", "x =\n[[1],\n[-16777217.0]]"}, CALL(COPY, .type = CCLO_FLOAT32), "second, line 3"},
        {{"9007199254740993"}, CALL(COPY, .type = CCLO_FLOAT32), "cannot hold 9007199254740993"},
        {{"1e999"}, CALL(COPY, .type = CCLO_FLOAT64), "float64 cannot hold"},
        {{"array([1], dtype=int32)", "array([1], dtype=float16)"},
         CALL(COPY, .type = CCLO_FLOAT32),
         "choose with --dtype"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(loadings); index++) {
        struct job_call call;
        struct inputs inputs;
        struct error error;

        assert_false(load(&loadings[index], &call, &inputs, &error));
        assert_contains(error.text, loadings[index].message);
    }
}

static void a_type_that_was_not_chosen_warns_of_what_it_changes(void **state)
{
    static const struct loading loadings[] = {
        {{"1,0.1234567891"},
         CALL(COPY, .type = CCLO_FLOAT32),
         "column 1 has more digits than float32"},
        {{"array([1], dtype=uint8)"}, CALL(COPY, .type = CCLO_FLOAT32), "uint8, which is taken as"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(loadings); index++) {
        struct job_call call;
        struct inputs inputs;
        struct error error;

        assert_true(load(&loadings[index], &call, &inputs, &error));
        assert_contains(inputs.warning.text, loadings[index].message);
        inputs_destroy(&inputs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separated_text_reads_in_every_dialect),
        cmocka_unit_test(doubtful_text_is_refused_with_line_and_value),
        cmocka_unit_test(labels_that_are_numbers_draw_a_warning),
        cmocka_unit_test(tensors_read_as_they_are_printed),
        cmocka_unit_test(broken_tensors_are_refused),
        cmocka_unit_test(npy_reads_in_every_layout),
        cmocka_unit_test(bad_npy_is_refused),
        cmocka_unit_test(damage_gives_a_table_or_a_message),
        cmocka_unit_test(what_is_written_reads_back_the_same),
        cmocka_unit_test(inputs_give_the_count_and_the_type),
        cmocka_unit_test(inputs_that_do_not_fit_are_refused),
        cmocka_unit_test(a_type_that_was_not_chosen_warns_of_what_it_changes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
