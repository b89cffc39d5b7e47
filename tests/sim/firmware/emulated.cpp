/*
 * Firmware in the manner of ACCL's emulation mode: it polls streams, has a pointer to exchange
 * memory, and retries calls. It has nop, copy, and send and recv by rendezvous.
 */
#include <array>
#include <cstdio>
#include <initializer_list>
#include <iostream>

#include "Stream.h"
#include "ap_axi_sdata.h"

using Word = ap_axiu<32, 0, 0, 0>;

hlslib::Stream<Word, 512> cmd_fifos[CCLOSIM_CHANNEL_COUNT];
hlslib::Stream<Word, 512> sts_fifos[CCLOSIM_CHANNEL_COUNT];
uint32_t *cfgmem;

/* With g++ the loader would give all copies one such variable. */
inline uint32_t &nop_count()
{
    static uint32_t count;

    return count;
}

/* The C library has a function of this name, which the loader would prefer. */
extern "C" uint32_t getpgid(uint32_t number)
{
    return number + 1;
}

namespace
{

enum CallWord {
    OPERATION,
    COUNT,
    COMM,
    PEER,
    FUNCTION,
    TAG,
    ARITH,
    OP0 = 9,
    RESULT = 13,
    HAS_OFFERED = 15, /* only in the retry queue */
};

using Call = std::array<uint32_t, 16>;
using Notification = std::array<uint32_t, 7>;

constexpr uint32_t AGAIN = 1U << 31;
constexpr uint32_t ADDRESS_TO_ADDRESS = 2 | 2 << 6;
constexpr uint32_t BY_RENDEZVOUS = 1 << 9 | 1 << 20;
constexpr uint32_t SCRATCH_WORD = 0x1F00 / 4;
constexpr uint32_t CONFIGURED_WORD = 0x1FF4 / 4;
constexpr uint32_t RESET_LINE_WORD = 0x8000 / 4;
constexpr uint32_t COUNTER_CONTROL_WORD = 0x9000 / 4;
constexpr uint32_t COUNTER_WORD = 0x9008 / 4;

void put(int channel, std::initializer_list<uint32_t> words)
{
    for (const uint32_t word : words) {
        cmd_fifos[channel].Push(Word{word, 0, 0, false});
    }
}

uint32_t get(int channel)
{
    return sts_fifos[channel].Pop().data;
}

bool take_notification(uint32_t type, Notification &notification)
{
    static Notification latest;

    if (latest[0] == 0 && !sts_fifos[CCLOSIM_RENDEZVOUS].IsEmpty()) {
        for (uint32_t &word : latest) {
            word = get(CCLOSIM_RENDEZVOUS);
        }
    }
    notification = latest;
    latest[0] = latest[0] == type ? 0 : latest[0];
    return notification[0] == type;
}

/* It counts for two actions, stands still for one, and is cleared. */
void use_counter()
{
    cfgmem[COUNTER_CONTROL_WORD] = 2;
    cclosim_cycles();
    cclosim_cycles();
    cfgmem[COUNTER_CONTROL_WORD] = 0;
    cclosim_cycles();
    std::printf("counted %u\n", cfgmem[COUNTER_WORD]);
    cfgmem[COUNTER_CONTROL_WORD] = 1;
}

uint32_t run_nop()
{
    const auto time = std::chrono::high_resolution_clock::now().time_since_epoch();

    nop_count() = getpgid(nop_count());
    std::printf("nop %u,", nop_count());
    std::puts(" by puts");
    std::cout << "at " << std::chrono::nanoseconds(time).count() << " ns" << std::endl;
    use_counter();
    return 0;
}

/* The data plane must see what the pointer writes. */
uint32_t run_copy(const Call &call)
{
    cfgmem[SCRATCH_WORD] = cfgmem[call[ARITH] / 4];
    put(CCLOSIM_MOVES, {ADDRESS_TO_ADDRESS, call[COUNT], SCRATCH_WORD, call[OP0], call[OP0 + 1],
                        call[RESULT], call[RESULT + 1]});
    return get(CCLOSIM_MOVES);
}

uint32_t run_send(const Call &call)
{
    Notification offer;

    if (!take_notification(2, offer)) {
        return AGAIN;
    }
    put(CCLOSIM_MOVES, {ADDRESS_TO_ADDRESS | BY_RENDEZVOUS, call[COUNT], call[ARITH] / 4, call[OP0],
                        call[OP0 + 1], offer[3], offer[4], call[TAG], call[COMM] / 4, call[PEER]});
    return get(CCLOSIM_MOVES);
}

uint32_t run_recv(Call &call)
{
    const uint32_t *const comm = cfgmem + call[COMM] / 4;
    Notification done;

    if (call[HAS_OFFERED] == 0) {
        call[HAS_OFFERED] = 1;
        put(CCLOSIM_RENDEZVOUS, {comm[2 + 6 * call[PEER] + 4], call[RESULT], call[RESULT + 1], 0,
                                 call[COUNT], call[TAG], comm[1]});
    }
    return take_notification(3, done) ? 0 : AGAIN;
}

uint32_t run_config(const Call &call)
{
    if (call[FUNCTION] == 0) {
        cfgmem[CONFIGURED_WORD] = 0;
        cfgmem[RESET_LINE_WORD] = 0;
    }
    return 0;
}

uint32_t run_call(Call &call)
{
    switch (call[OPERATION]) {
    case 0:
        return run_config(call);
    case 1:
        return run_copy(call);
    case 3:
        return run_send(call);
    case 4:
        return run_recv(call);
    default:
        return run_nop();
    }
}

void serve(int channel)
{
    Call call{};

    if (sts_fifos[channel].IsEmpty()) {
        return;
    }
    for (size_t index = 0; index < HAS_OFFERED + (channel == CCLOSIM_RETRIES ? 1U : 0U); index++) {
        call[index] = get(channel);
    }
    const uint32_t code = run_call(call);

    if (code != AGAIN) {
        put(CCLOSIM_CALLS, {code});
        return;
    }
    for (const uint32_t word : call) {
        put(CCLOSIM_RETRIES, {word});
    }
}

} // namespace

void run_accl()
{
    for (;;) {
        cfgmem[RESET_LINE_WORD] = 2;
        serve(CCLOSIM_RETRIES);
        serve(CCLOSIM_CALLS);
    }
}
