/* `serve` and `cclo_emu` on the engines, and when their cards halt. */
#include <stdio.h>

#include "tests/support/plugins.h"
#include "tests/support/process_server.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"
#include "tests/support/waveform.h"

#define HALT "the reducer probe.so stopped"

/* The probe, as a reducer, calls $finish when it is asked for a sum of float64. */
static void halt_by_a_call(struct socket_card *card)
{
    struct cclo_buffer *buffer = NULL;

    socket_card_check(card,
                      cclo_buffer_create(card->cclo, CCLO_FLOAT64, 8, CCLO_CARD_MEMORY, &buffer));
    assert_int_equal(cclo_combine(card->cclo, buffer, buffer, buffer, 8, CCLO_SUM, NULL),
                     CCLO_CALL_FAILED);
}

/* A call of the other rank that waits fails too, and so do later ones. */
static void assert_halt_fails_all_calls(struct socket_card *cards[2])
{
    const struct pending_recv recv = socket_card_start_recv(cards[1], 16, 0, 0);

    halt_by_a_call(cards[0]);
    assert_times_out(&recv);
    for (uint32_t rank = 0; rank < 2; rank++) {
        assert_int_equal(cclo_nop(cards[rank]->cclo, NULL), CCLO_CALL_FAILED);
        socket_card_abandon(cards[rank]);
        cards[rank] = NULL;
    }
}

static void assert_wave_has_only(const char *path, const char *rank)
{
    struct waveform wave = waveform_read(path);

    assert_true(wave.names.count > 0);
    assert_int_equal(waveform_count(&wave, rank), wave.names.count);
    waveform_free(&wave);
}

static void a_server_on_rtl_writes_its_wave_when_stopped(void **state)
{
    const char *const trace = scratch_path("served.trace");
    const char *const wave = scratch_path("served.vcd");
    struct error options;

    (void)state;
    require_rtl_engine();
    error_set(&options, "--engine rtl:1 --json --trace %s --wave %s", trace, wave);
    struct served served = served_start(2, options.text);

    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 0);
    assert_contains(process_stdout(served.server), "\"engines\":[\"model\",\"rtl\"]");
    assert_wave_has_only(wave, "rank1.");
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s", trace)), " events match\n");
}

static void a_halted_server_fails_every_call(void **state)
{
    const char *const trace = scratch_path("halted.trace");
    struct error options;

    (void)state;
    require_rtl_engine();
    error_set(&options, "--plugin %s:0 --json --trace %s", plugin_path("probe"), trace);
    struct served served = served_start(2, options.text);

    served_begin_program(&served, NULL);
    assert_halt_fails_all_calls(served.cards);
    process_await_stderr(served.server, HALT);
    served_stop(&served, 1);
    assert_contains(process_stdout(served.server), "\"status\":\"error\",\"cause\":\"rank 0, ");
    assert_lacks(process_stderr(served.server), "hang");
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s", trace)), "run 1 failed\n");
    assert_contains(process_stdout(cclosim_expecting(1, "replay %s --plugin %s:0", trace,
                                                     plugin_path("probe"))),
                    HALT);
}

static void emulators_take_engines_from_the_environment(void **state)
{
    const char *const wave = scratch_path("emulated.vcd");
    struct error variables;

    (void)state;
    require_rtl_engine();
    const uint32_t port = ports_reserve();

    error_set(&variables, "CCLOSIM_ENGINE=rtl;model:0 CCLOSIM_WAVE=%s", wave);
    struct process *const host = emu_start(port, 0, 2, variables.text);
    struct process *const guest = emu_start(port, 1, 2, variables.text);
    struct socket_card *const sender = socket_card_open(port, 0, 2, NULL);
    struct socket_card *const receiver = socket_card_open(port, 1, 2, NULL);

    assert_can_send(sender, receiver);
    socket_card_close(sender);
    socket_card_close(receiver);
    process_stop(guest, 0);
    process_stop(host, 0);
    assert_wave_has_only(wave, "rank1.");
}

static void servers_tell_of_an_unused_reducer(void **state)
{
    struct error options;

    (void)state;
    require_rtl_engine();
    error_set(&options, "--plugin %s", plugin_path("integer_reducer"));
    struct served served = served_start(1, options.text);
    const uint32_t port = ports_reserve();
    struct process *const servers[] = {served.server, emu_start(port, 0, 1, options.text)};

    socket_card_close(socket_card_open(port, 0, 1, NULL));
    served_stop(&served, 0);
    process_stop(servers[1], 0);
    for (size_t index = 0; index < ARRAY_LENGTH(servers); index++) {
        assert_contains(process_stderr(servers[index]), ".so on rank 0: 0 result beats");
        assert_contains(process_stderr(servers[index]), "integer_reducer.so gave no result");
    }
}

static void emulators_must_agree_on_engines(void **state)
{
    const uint32_t port = ports_reserve();

    /* The flag replaces the variable, whose value would be refused. */
    struct process *const host = emu_start(port, 0, 2, "CCLOSIM_ENGINE=none --engine model");
    struct process *const guest =
        process_start(CCLO_EMU_PROGRAM, "CCLOSIM_ENGINE=rtl -s 2 -r 1 -p %u", port);

    (void)state;
    process_expect_exit(guest, 2);
    assert_contains(process_stderr(guest), "another --engine");
    process_stop(host, 0);
}

static void every_emulator_tells_of_a_halt(void **state)
{
    struct process *emulators[2];
    struct socket_card *cards[2];
    struct error variables;

    (void)state;
    require_rtl_engine();
    error_set(&variables, "CCLOSIM_PLUGIN=%s:0", plugin_path("probe"));
    const uint32_t port = ports_reserve();

    for (uint32_t rank = 0; rank < 2; rank++) {
        emulators[rank] = emu_start(port, rank, 2, variables.text);
        cards[rank] = socket_card_open(port, rank, 2, NULL);
    }
    assert_halt_fails_all_calls(cards);
    for (uint32_t rank = 2; rank-- > 0;) {
        process_stop(emulators[rank], 1);
        assert_contains(process_stderr(emulators[rank]), HALT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_server_on_rtl_writes_its_wave_when_stopped),
        PROCESS_TEST(a_halted_server_fails_every_call),
        PROCESS_TEST(emulators_take_engines_from_the_environment),
        PROCESS_TEST(servers_tell_of_an_unused_reducer),
        PROCESS_TEST(emulators_must_agree_on_engines),
        PROCESS_TEST(every_emulator_tells_of_a_halt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
