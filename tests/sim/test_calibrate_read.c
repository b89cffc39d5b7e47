/* The three forms of measurements that `cclosim calibrate` reads. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "sim/calibrate/read.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define COYOTE_LINE(start, time, end) start ",4194304,4194304,4096," time ",0.000000," end "\n"

static bool try_reading(const char *path, struct reading_options options, struct dataset *data,
                        struct error *error)
{
    const struct cluster_config base = cluster_default_config(2);

    options.base = &base;
    *data = (struct dataset){0};
    return measurements_read(path, &options, data, error) && dataset_merge(data);
}

static struct dataset read_path(const char *path, struct reading_options options)
{
    struct dataset data;
    struct error error;

    if (!try_reading(path, options, &data, &error)) {
        fail_msg("%s", error.text);
    }
    return data;
}

static struct dataset read_text(const char *text)
{
    return read_path(scratch_text("table.csv", text), (struct reading_options){0});
}

static void assert_refused_with(struct reading_options options, const char *text, const char *cause)
{
    struct dataset data;
    struct error error;

    assert_false(try_reading(scratch_text("bad.csv", text), options, &data, &error));
    assert_contains(error.text, cause);
    dataset_destroy(&data);
}

static void assert_refused(const char *text, const char *cause)
{
    assert_refused_with((struct reading_options){0}, text, cause);
}

static void assert_point(const struct dataset *data, size_t index, enum operation operation,
                         uint32_t ranks, uint32_t count, uint32_t rank, double ns)
{
    const struct point *const point = &data->points.items[index];
    const struct trial *const trial = &data->trials.items[point->trial];

    assert_int_equal(trial->call.operation, operation);
    assert_int_equal(trial->ranks, ranks);
    assert_int_equal(trial->call.count, count);
    assert_int_equal(point->rank, rank);
    assert_float_equal(point->ns, ns, 0.001);
}

static void test_a_table_means_the_same_however_it_is_saved(void **state)
{
    static const char *const tables[] = {
        "op,ranks,bytes,time_us\nallreduce,4,8192,1234.5\n",
        "\xEF\xBB\xBFTime (\xC2\xB5s),Collective,Nodes,Size [KiB]\r\n1234.5,AllReduce,4,8\r\n",
        "Our runs, in May\n\nop;ranks;count;latency in ms\n;;;\nall_reduce;4;2.048;1,2345\n",
        "op\tworld size\tmessage size\ttime\nallreduce\t4\t8 KiB\t1,234.5 us\n",
        "sep=;\nop;np;size (elements);time (\xB5s)\nallreduce;4;2K;1234,5\n",
        "| op | ranks | bytes | cycles |\n|---|---|---|---|\n| allreduce | 4 | 8K | 308625 |\n",
        "op;ranks;bytes;time\nallreduce;4;8\u00A0192;1\u202F234,5\u00A0us\n",
        "op ranks bytes timeNs\nallreduce  4  8192  1.2345e6\n",
        "op  ranks  size (B)  time (us)\nallreduce  4  8192  1234.5\n",
        "op  ranks  size [KiB]  time_us  algbw (GB/s)\nallreduce  4  8  1234.5  0.2\n",
        "op,ranks,bytes,time_us\nallreduce,4,8192,1234.5,\nallreduce,4,8192,1234.5,\n",
        "op;ranks;bytes;us\nallreduce;4;8K;1.234,5\nallreduce;4;8K;1.234\nallreduce;4;8K;1.235\n",
        "op;np;bytes;us\nallreduce;4;8K;1234.5\nop;np;bytes;us\nallreduce;4;8K;1234,5\n",
        "op,np,count,us\nallreduce,4,2K,2468\nus,op,np,bytes\n1,allreduce,4,8K\n",
        "op,np,count,us\nallreduce,4,2K,2468\n\uFEFFop,np,count,us\nallreduce,4,2K,1\n",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(tables); index++) {
        struct dataset data = read_text(tables[index]);

        assert_int_equal(data.points.count, 1);
        assert_point(&data, 0, OP_ALLREDUCE, 4, 2048, WHOLE_CALL, 1234500);
        assert_int_equal(data.notes.count, 0);
        dataset_destroy(&data);
    }
}

static void test_a_sweep_keeps_its_settings_and_loses_its_failures(void **state)
{
    struct dataset data = read_text(
        "op,ranks,bytes,count,type,func,root,placement,protocol,algorithm,firmware,topology,"
        "profile,link_megabits_per_second,gather_fan_in,time_us,algbw_gb_per_s,busbw_gb_per_s,"
        "wrong,status,errata\n"
        "gather,4,32768,,float64,sum,3,host,eager,built-in,built-in,fat-tree,default,25000,1,"
        "20.000,1.6,1.2,0,ok,a;b\n"
        "gather,4,64,2,float64,sum,3,host,auto,built-in,built-in,star,default,25000,1,"
        "9.000,0,0,0,hang,a;b\n");
    const struct trial *const trial = data.trials.items;
    struct cluster_config config = cluster_default_config(2);
    struct error error;

    (void)state;
    assert_int_equal(data.omitted[OMITTED_FAILED], 1);
    assert_int_equal(data.notes.count, 0);
    assert_point(&data, 0, OP_GATHER, 4, 1024, WHOLE_CALL, 20000);
    assert_int_equal(trial->call.root, 3);
    assert_int_equal(trial->call.placement, PLACE_HOST);
    assert_int_equal(trial->settings.max_eager_bytes, 8192);
    assert_int_equal(trial->thresholds.gather_fan_in, 1);
    assert_true(trial_configure(trial, &config, &error));
    assert_int_equal(config.fabric.link_megabits_per_second, 25000);
    assert_int_equal(config.fabric.topology.kind, TOPOLOGY_FAT_TREE);
    dataset_destroy(&data);
}

static void test_a_topologys_file_may_be_spelled_in_two_ways(void **state)
{
    const struct reading_options options = {.topology = scratch_text("@ring.yaml", "")};
    char text[PATH_MAX];

    (void)state;
    snprintf(text, sizeof text, "op,np,bytes,us,topology\nbcast,2,64,3,%s\n",
             scratch_path("./@ring.yaml"));
    struct dataset data = read_path(scratch_text("table.csv", text), options);

    assert_string_equal(data.trials.items[0].setup, "");
    dataset_destroy(&data);
    assert_refused_with(options, "op,np,bytes,us,topology\nbcast,2,64,3,./@other.yaml\n",
                        "needs --topology ./@other.yaml");
}

static void test_a_column_that_is_not_understood_is_named(void **state)
{
    struct dataset data = read_text("op,ranks,bytes,time_us,speed\nbcast,2,64,3,fast\n");

    (void)state;
    assert_int_equal(data.notes.count, 1);
    assert_contains(data.notes.items[0].text, "'speed'");
    dataset_destroy(&data);
}

static void assert_each_refused(const char *const (*cases)[2], size_t count)
{
    for (size_t index = 0; index < count; index++) {
        assert_refused(cases[index][0], cases[index][1]);
    }
}

static void test_a_merged_cell_is_not_taken_for_the_default(void **state)
{
    static const char *const cases[][2] = {
        {"op,placement,ranks,bytes,us\nbcast,host,2,64,3\nbcast,,2,128,4\n",
         "bad.csv:3: its placement is blank, though other rows give theirs; write it in every row"},
        {"op,np,bytes,us,type\nbcast,2,64,3,\nbcast,2,128,4,int64\n", ":2: its dtype is blank"},
        {"op,np,bytes,us\nbcast,2,64,3\n,2,128,4\n", ":3: its op is blank"},
        {"op,np,bytes,us\nbcast,2,64,3\nbcast,2,,4\n", ":3: its bytes is blank"},
        {"op,np,bytes,us,root\nbcast,2,64,3,1\ngather,2,64,4,\n", ":3: its root is blank"},
        {"op,np,bytes,us,rank\nbcast,2,64,3,1\nbcast,2,128,4,\n", ":3: its rank is blank"},
        {"op,np,bytes,us,seed\nbcast,2,64,3,7\nbcast,2,128,4,\n", ":3: its network_seed is blank"},
        {"Test,Param,Cycles,np,rank,memory\nbcast,4,8,2,0,host\nbcast,5,8,2,0,\n",
         ":3: its placement is blank"},
        {COYOTE_LINE("bcast,2,,2,64", "2.0", "host,eager,rdma"), ":1: its rank is blank"},
    };

    (void)state;
    assert_each_refused(cases, ARRAY_LENGTH(cases));
}

static void test_a_blank_is_harmless_where_it_is_not_used(void **state)
{
    struct dataset data = read_text("op,ranks,bytes,func,root,placement,protocol,us\n"
                                    "reduce,2,64,max,1,host,,3\n"
                                    "allgather,2,64,,,host,,4\n"
                                    "barrier,2,,,,,,5\n"
                                    "copy,,64,,,host,,6\n"
                                    "reduce,2,128,,,,,\n");

    (void)state;
    assert_int_equal(data.points.count, 4);
    assert_int_equal(data.notes.count, 0);
    dataset_destroy(&data);
}

static void test_an_option_fills_blanks_with_a_note(void **state)
{
    const char *const path =
        scratch_text("table.csv", "op,ranks,bytes,us\nbcast,2,64,3\nbcast,,64,4\n");
    struct dataset data = read_path(path, (struct reading_options){.columns[COLUMN_RANKS] = "5"});

    (void)state;
    assert_point(&data, 1, OP_BCAST, 5, 16, WHOLE_CALL, 4000);
    assert_contains(data.notes.items[0].text, "a blank in the column ranks is read as 5");
    dataset_destroy(&data);
}

static void test_mixed_decimal_marks_are_not_put_to_the_vote(void **state)
{
    static const char mixed[] = "op;np;bytes;us\nbcast;2;4;8,1\nbcast;2;8;8,5\nbcast;2;16;9.125\n";
    static const char *const cases[][2] = {
        {mixed, "bad.csv:4: the '.' in 9.125 may mark decimals or thousands"},
        {"op;np;bytes;us\nbcast;2;4;8.1\nbcast;2;8;9,125\n", ":3: the ',' in 9,125"},
        {"op;np;bytes;us\nbcast;2;4;8,125\nbcast;2;8;9.125\n", ":3: the '.' in 9.125"},
        {"op;np;bytes;us;version\nbcast;2;4;9,125;1.2\n", ":2: the ',' in 9,125"},
        {"op;np;bytes;us\nbcast;2;4;8,1\nbcast;2;8;8.5\n",
         ":3: 8.5 has a decimal point, and 8,1 on line 2 a decimal comma"},
        {"op\tnp\tcount\tns\nbcast\t2\t1.000\t8100\n", ":2: the '.' in 1.000"},
    };
    struct dataset data =
        read_path(scratch_text("table.csv", mixed), (struct reading_options){.decimal_mark = ','});

    (void)state;
    assert_point(&data, 2, OP_BCAST, 2, 4, WHOLE_CALL, 9125000);
    dataset_destroy(&data);
    assert_each_refused(cases, ARRAY_LENGTH(cases));
}

static void test_wrong_is_a_count_or_a_word(void **state)
{
    struct dataset data = read_text("op,np,bytes,us,wrong\n"
                                    "bcast,2,64,3,no\nbcast,2,64,3,FALSE\nbcast,2,64,3,0\n"
                                    "bcast,2,64,3,N/A\n"
                                    "bcast,2,64,9,yes\nbcast,2,64,9,TRUE\nbcast,2,64,9,12\n");

    (void)state;
    assert_int_equal(data.omitted[OMITTED_FAILED], 3);
    assert_int_equal(data.points.items[0].repeats, 4);
    assert_point(&data, 0, OP_BCAST, 2, 16, WHOLE_CALL, 3000);
    dataset_destroy(&data);
    assert_refused("op,np,bytes,us,wrong\nbcast,2,64,3,maybe\n", ":2: wrong must be a count");
    assert_refused("op,np,bytes,us,wrong\nbcast,2,64,3,-1\n", ":2: wrong must be a count");
}

static void test_a_count_must_agree_with_the_bytes(void **state)
{
    struct dataset data = read_text("op,np,bytes,count,us\ngather,4,64,16,3\ngather,4,256,16,3\n");

    (void)state;
    assert_int_equal(data.points.count, 1);
    assert_point(&data, 0, OP_GATHER, 4, 16, WHOLE_CALL, 3000);
    dataset_destroy(&data);
    assert_refused("op,np,bytes,count,us\nsendrecv,2,256,100,3\n",
                   ":2: a count of 100 float32 makes 400 bytes, but its size is 256");
    assert_refused("op,np,bytes,count,us\nbcast,4,256,16,3\n", "makes 64 bytes");
}

static void test_cells_never_stand_under_the_wrong_names(void **state)
{
    static const char *const cases[][2] = {
        {"op np size B time us\nbcast 2 64 3\n", ":2: it has 4 fields, and the header 6; spaces"},
        {"op np msg size us stddev\nbcast 2 64 3 0.2\n", ":2: it has 5 fields, and the header 6"},
        {"op np bytes us\nbcast 2 64 3\nbcast 64 3\n", ":3: it has 3 fields, and the header 4"},
        {"op,np,bytes,runs,us,stddev\nbcast,2,64,3,0.2\n", "5 fields, and the header 6"},
        {"op\tnp\tbytes\t\tus\tstddev\nbcast\t2\t64\t3\t0.2\n", "5 fields, and the header 6"},
        {"op,np,bytes,us,note\nbcast,2,64,3,\nbcast,2,64,3,5,\n", ":3: it has 6 fields"},
        {"Test,np,rank,Param,Cycles,stddev\nbcast,2,0,4,8\n", "5 fields, and the header 6"},
    };
    struct dataset data =
        read_text("op  ranks  size (B)  time_us  stddev\nbcast  2  1024  8.1  0.2\n");

    (void)state;
    assert_point(&data, 0, OP_BCAST, 2, 256, WHOLE_CALL, 8100);
    dataset_destroy(&data);
    data = read_text("op,np,bytes,,us\nbcast,2,64,host,3\n");
    assert_contains(data.notes.items[0].text, "column 4 has no name");
    dataset_destroy(&data);
    assert_each_refused(cases, ARRAY_LENGTH(cases));
}

static void test_a_cell_is_quoted_on_one_line(void **state)
{
    static const char *const cases[][2] = {
        {"op,np,bytes,us\n\"a\nb\",2,64,3\n", "the op 'a b' is none"},
        {"op,np,bytes,us,stack\nbcast,2,64,3,\"a\nb\"\nbcast,2,64,3,c\n", "earlier rows 'a b'"},
        {"op,np,bytes,us,seed\nbcast,2,64,3,\"1\nmtu_bytes=256\"\n",
         "'1 mtu_bytes=256' has a line"},
        {"op,np,bytes,us,topology\nbcast,2,64,3,\"a\n.yaml\"\n", "'a .yaml' has a line break"},
    };
    struct dataset data = read_text("op,np,bytes,us,\"a\nb\"\nbcast,2,64,3,1\n");

    (void)state;
    assert_contains(data.notes.items[0].text, "the column 'a b'");
    dataset_destroy(&data);
    assert_each_refused(cases, ARRAY_LENGTH(cases));
}

static void test_doubtful_tables_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"", "has no header"},
        {"op,ranks,bytes,time (?s)\nbcast,2,64,3\n", "has no header"},
        {"op,ranks,bytes,time\nbcast,2,64,3\n", "bad.csv:2: the time '3' has no unit"},
        {"op,bytes,us\nbcast,64,3\n", "give --ranks"},
        {"ranks,bytes,us\n2,64,3\n", "give --op"},
        {"op,ranks,us\nbcast,2,3\n", "neither a count nor a size"},
        {"op,ranks,bytes,us\nbcats,2,64,3\n", "the op 'bcats' is none of"},
        {"op,ranks,bytes,us\nbcast,2,64,3,5\n", "5 fields, and the header 4"},
        {"op,ranks,bytes,us\nbcast,2,64,-3\n", "not between"},
        {"op,ranks,bytes,us\nbcast,2,64,3 KiB\n", "is no time"},
        {"op,ranks,bytes,us\nbcast,0,64,3\n", "ranks must be"},
        {"op,ranks,bytes,us\nscatter,3,64,3\n", "do not divide into 3 blocks"},
        {"op,ranks,bytes,us,root\nbcast,2,64,3,2\n", "root must be"},
        {"op,ranks,bytes,us,rank\nsendrecv,3,64,3,1\n", "takes no part"},
        {"op,ranks,bytes,us,cycles\nbcast,2,64,3,750\n", "choose with --time-column"},
        {"op\tranks\tbytes\tus\nbcast\t2\t64\t3,125\n", "--decimal-mark"},
        {"op,ranks,bytes,us,firmware\nbcast,2,64,3,my.so\n", "only the built-in firmware"},
        {"op,ranks,bytes,us,algorithm\nbcast,2,64,3,a.xml\n", "only the built-in algorithm"},
        {"op,ranks,bytes,us,mtu_bytes\nbcast,2,64,3,300\n", "mtu_bytes takes"},
        {"op,ranks,bytes,us,topology\nbcast,2,64,3,a.yaml\n", "needs --topology a.yaml"},
        {"op,ranks,bytes,us,topology\nbcast,2,64,3,graph\n", "graph"},
        {"op,ranks,bytes,us,profile\nbcast,2,64,3,a\nbcast,2,64,3,b\n", "fit each on its own"},
    };

    (void)state;
    assert_each_refused(cases, ARRAY_LENGTH(cases));
}

static void test_the_benchmarks_cycles_are_nanoseconds(void **state)
{
    static const char text[] = "Test,Param,Cycles\n"
                               "benchmark_sendrecv/0,4,0\n"
                               "benchmark_broadcast/0,4,3200\n"
                               "benchmark_reduce_scatter/6,10,48000\n";
    struct reading_options options = {.columns[COLUMN_RANKS] = "4"};
    struct dataset data = read_path(scratch_text("profile_2.csv", text), options);

    (void)state;
    assert_int_equal(data.omitted[OMITTED_NO_TIME], 1);
    assert_point(&data, 0, OP_BCAST, 4, 16, 2, 3200);
    assert_point(&data, 1, OP_REDUCE_SCATTER, 4, 1024, 2, 48000);
    assert_int_equal(data.trials.items[0].settings.rx_buffer_bytes, 4096);
    assert_int_equal(data.trials.items[0].settings.max_eager_bytes, 4096);
    dataset_destroy(&data);

    data = read_path(scratch_text("profile_0.csv", "Test,Param,Cycles\nsendrecv,4,231\n"), options);
    assert_point(&data, 0, OP_SENDRECV, 4, 16, 0, 924);
    assert_true(data.trials.items[0].goes_to_rank_one);
    assert_contains(data.notes.items[0].text, "is read as cycles");
    dataset_destroy(&data);

    data = read_text("Test,Param,Cycles,Nodes,Rank\nbenchmark_gather/1,5,\"6,600\",3,1\n");
    assert_point(&data, 0, OP_GATHER, 3, 32, 1, 6600);
    dataset_destroy(&data);

    assert_refused(text, "give --ranks N");
    assert_refused_with(options, text, "give --rank R");
    options.columns[COLUMN_RANK] = "0";
    assert_refused_with(options, "Test,Param,Cycles\nbcast,1024,8\n", "Param is the logarithm");
    assert_refused_with(options, "Test,Param,Cycles\nbcast,4,8\nTest,Param,Cycles\n",
                        "bad.csv:3: here another file begins");
}

static void test_coyote_lines_give_the_tests_own_settings(void **state)
{
    struct dataset data =
        read_text(COYOTE_LINE("gather,4,3,2,2048", "12.500000", "host,rndzvs,rdma")
                      COYOTE_LINE("gather,4,3,2,2048", "13.500000", "host,rndzvs,rdma")
                          COYOTE_LINE("allreduce,3,0,2,64", "7.004000", "device,eager,rdma"));
    const struct trial *const trials = data.trials.items;

    (void)state;
    assert_point(&data, 0, OP_GATHER, 4, 512, 3, 13000);
    assert_int_equal(trials[0].call.placement, PLACE_HOST);
    assert_int_equal(trials[0].settings.rx_buffers, 4);
    assert_int_equal(trials[0].settings.max_eager_bytes, 64);
    assert_point(&data, 1, OP_ALLREDUCE, 3, 16, 0, 7004);
    assert_int_equal(trials[1].call.placement, PLACE_CARD);
    assert_int_equal(trials[1].call.type, CCLO_INT32);
    assert_int_equal(trials[1].settings.rx_buffers, 5);
    assert_int_equal(trials[1].settings.max_eager_bytes, 4 * MIB);
    dataset_destroy(&data);

    assert_refused(COYOTE_LINE("bcast,2,0,2,64", "2.0", "host,eager,rdma") "bcast,2,1,2,6",
                   "bad.csv:2: a line of ACCL's Coyote test has 13 fields");
    assert_refused(COYOTE_LINE("bcast,2,0,2,64", "2.0", "host,ea")
                       COYOTE_LINE("bcast,2,0,2,64", "2.0", "host,eager,rdma"),
                   "bad.csv:1: a line");
    assert_refused(COYOTE_LINE("bcast,2,0,2,64", "2.0", "host,eager,rdma")
                       COYOTE_LINE("bcast,2,0,2,64", "2.0", "host,eager,tcp"),
                   "its stack is 'tcp'");
}

static void test_a_row_that_may_be_commented_out_is_not_fitted(void **state)
{
    struct dataset data = read_text("#op,ranks,bytes,us\nbcast,2,64,3\n# bcast,2,64,99\n#done\n");

    (void)state;
    assert_point(&data, 0, OP_BCAST, 2, 16, WHOLE_CALL, 3000);
    dataset_destroy(&data);
    data = read_text("run,op,ranks,bytes,us\nwarm,bcast,2,64,3\n#2,bcast,2,128,4\n");
    assert_point(&data, 1, OP_BCAST, 2, 32, WHOLE_CALL, 4000);
    dataset_destroy(&data);
    assert_refused("op,ranks,bytes,us\nbcast,2,64,3\n#bcast,2,64,99\n", ":3: '#bcast' may start");
    assert_refused("Test,Param,Cycles,np,rank\n//bcast,4,8,2,0\nbcast,5,8,2,0\n", ":2: '//bcast'");
    assert_refused(COYOTE_LINE("#bcast,2,0,2,64", "2.0", "host,eager,rdma"), ":1: '#bcast' may");
}

static void test_rows_above_the_header_are_not_dropped_in_silence(void **state)
{
    struct dataset data = read_text("bcast,2,64,3\nop,ranks,bytes,us\nreduce,2,64,5\n");

    (void)state;
    assert_int_equal(data.notes.count, 1);
    assert_contains(data.notes.items[0].text, ":1 looks like a measurement");
    dataset_destroy(&data);
}

static void test_a_cell_is_not_read_as_what_it_is_not(void **state)
{
    (void)state;
    assert_refused("op,ranks,count,us\nbcast,2,4 KiB,3\n", "its count '4 KiB' is in bytes");
    assert_refused("Test,Param,Cycles,np,nodes,rank\nbcast,4,8,2,4,0\n",
                   "two columns give the ranks");
}

static void test_too_many_lines_are_refused_before_any_is_read(void **state)
{
    const size_t lines = 10000001;
    char *const text = calloc(lines + 1, 1);

    (void)state;
    assert_non_null(text);
    assert_refused(memset(text, '\n', lines), "the limit of 10,000,000 lines");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_table_means_the_same_however_it_is_saved),
        cmocka_unit_test(test_a_sweep_keeps_its_settings_and_loses_its_failures),
        cmocka_unit_test(test_a_topologys_file_may_be_spelled_in_two_ways),
        cmocka_unit_test(test_a_column_that_is_not_understood_is_named),
        cmocka_unit_test(test_a_merged_cell_is_not_taken_for_the_default),
        cmocka_unit_test(test_a_blank_is_harmless_where_it_is_not_used),
        cmocka_unit_test(test_an_option_fills_blanks_with_a_note),
        cmocka_unit_test(test_mixed_decimal_marks_are_not_put_to_the_vote),
        cmocka_unit_test(test_wrong_is_a_count_or_a_word),
        cmocka_unit_test(test_a_count_must_agree_with_the_bytes),
        cmocka_unit_test(test_cells_never_stand_under_the_wrong_names),
        cmocka_unit_test(test_a_cell_is_quoted_on_one_line),
        cmocka_unit_test(test_doubtful_tables_are_refused),
        cmocka_unit_test(test_the_benchmarks_cycles_are_nanoseconds),
        cmocka_unit_test(test_coyote_lines_give_the_tests_own_settings),
        cmocka_unit_test(test_a_row_that_may_be_commented_out_is_not_fitted),
        cmocka_unit_test(test_rows_above_the_header_are_not_dropped_in_silence),
        cmocka_unit_test(test_a_cell_is_not_read_as_what_it_is_not),
        cmocka_unit_test(test_too_many_lines_are_refused_before_any_is_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
