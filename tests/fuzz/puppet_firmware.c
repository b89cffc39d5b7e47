/* Firmware that does what each call's script in exchange memory says. See fuzz_moves.c. */
#include <cclosim_firmware.h>

enum {
    CALL_WORDS = 15,
    STEP_COUNT_WORD = 1,
    SCRIPT_WORD = 9,
    STEP_BYTES = 12,
    MOST_STEPS = 512,
};

struct step {
    uint32_t action;
    uint32_t where;
    uint32_t word;
};

void run_accl(void)
{
    static struct step steps[MOST_STEPS];
    uint32_t call[CALL_WORDS];

    for (;;) {
        for (uint32_t word = 0; word < CALL_WORDS; word++) {
            call[word] = cclosim_get(CCLOSIM_CALLS);
        }
        const uint32_t count = call[STEP_COUNT_WORD] % MOST_STEPS;

        /* All are read first, so that moves can follow each other closely. */
        for (uint32_t step = 0, at = call[SCRIPT_WORD]; step < count; step++, at += STEP_BYTES) {
            steps[step].action = cclosim_read_word(at);
            steps[step].where = cclosim_read_word(at + 4);
            steps[step].word = cclosim_read_word(at + 8);
        }
        for (const struct step *step = steps; step < steps + count; step++) {
            cclosim_act(step->action, step->where, step->word);
        }
        cclosim_put(CCLOSIM_CALLS, 0);
    }
}
