/* Runs the firmware's native code, and gives it the card's exchange memory. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/machine.h"
#include "core/text.h"
#include "rtl/module/guard.h"
#include "sim/firmware/cpu.h"
#include "sim/firmware/sleep.h"

enum {
    STACK_BYTES = 1 * MIB,

    /* Offsets come from the host. One that is a little too large must crash, and do no harm. */
    MAPPED_BYTES = 1 * MIB,
};

static struct error describe_stop(void *argument, const char *fault)
{
    const struct cpu *const cpu = argument;
    const struct taken_call *const call = calls_running(cpu);
    struct error words;

    error_set(&words, "rank %u, cycle %s: the firmware %s stopped%s%s: %s", cpu->ports->card,
              grouped(clock_now(&cpu->ports->clock)).text, image_name(&cpu->options->image),
              call ? " in " : "", call ? operation_name(call->request.words.operation) : "", fault);
    return words;
}

void native_stop(struct cpu *cpu, const char *fault)
{
    cpu->has_stopped = true;
    runtime_halt(cpu->ports->runtime, "%s", describe_stop(cpu, fault).text);
}

/* Constructors and destructors run outside the coroutine. They may ask the time, which is 0. */
static uint64_t act_without_card(const struct cclosim_link *link, enum cclosim_action kind,
                                 uint32_t where, uint32_t word)
{
    (void)link;
    (void)where;
    (void)word;
    if (kind != CCLOSIM_READ_CYCLES && kind != CCLOSIM_READ_NANOSECONDS) {
        abort();
    }
    return 0;
}

static uint64_t act(const struct cclosim_link *link, enum cclosim_action kind, uint32_t where,
                    uint32_t word)
{
    struct cpu *const cpu = CONTAINER_OF(link, struct cpu, native.link);

    if (!cpu->native.is_running) {
        return act_without_card(link, kind, where, word);
    }
    cpu->action = (struct action){.kind = kind, .where = where, .word = word};
    coroutine_yield(&cpu->native.coroutine);
    return cpu->action.answer;
}

bool loaded_firmware_try(const struct firmware_image *image, struct error *error)
{
    struct cclosim_link link = {.act = act_without_card};
    struct firmware_copy copy;
    const bool ok = copy_load(&copy, image, &link, error);

    copy_unload(&copy);
    return ok;
}

bool native_create(struct cpu *cpu)
{
    cpu->native.link.act = act;
    return coroutine_init(&cpu->native.coroutine, STACK_BYTES);
}

/* The firmware has one pointer for exchange memory and the peripherals, so the card's moves here.
 */
static bool map_address_space(struct cpu *cpu)
{
    struct native *const native = &cpu->native;
    struct exchange *const exchange = &cpu->ports->exchange;
    void *const space = mmap(NULL, MAPPED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (space == MAP_FAILED) {
        return false;
    }
    native->address_space = space;
    native->cards_words = exchange->words;
    native->earlier_words = malloc(exchange->bytes);
    if (!native->earlier_words ||
        mprotect(space, ADDRESS_SPACE_BYTES, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    exchange->words = memcpy(space, exchange->words, exchange->bytes);
    return true;
}

static bool give_address_space(struct cpu *cpu)
{
    struct native *const native = &cpu->native;
    const struct exchange *const exchange = &cpu->ports->exchange;

    if (exchange->bytes > PERIPHERALS) {
        native_stop(cpu, "these tables need more exchange memory than lies below its peripherals; "
                         "use fewer ranks or rx buffers");
        return false;
    }
    if (!native->address_space && !map_address_space(cpu)) {
        cpu->ports->runtime->out_of_memory = true;
        return false;
    }
    memset(native->address_space + exchange->bytes / 4, 0, ADDRESS_SPACE_BYTES - exchange->bytes);
    native->address_space[PERIPHERAL_IDENTITY / 4] = exchange_read(exchange, REG_IDENTITY);
    memcpy(native->copy.cfgmem, &native->address_space, sizeof native->address_space);
    return true;
}

bool native_reload(struct cpu *cpu)
{
    struct native *const native = &cpu->native;
    struct error error;

    copy_unload(&native->copy);
    errno = 0;
    if (!copy_load(&native->copy, &cpu->options->image, &native->link, &error)) {
        /* It has been loaded before, and the loader's words for a lack of memory vary. */
        cpu->ports->runtime->out_of_memory |=
            errno == ENOMEM || error_is_lack_of_memory(&error) || strstr(error.text, " map ");
        native_stop(cpu, error.text);
        return false;
    }
    return !native->copy.cfgmem || give_address_space(cpu);
}

void native_destroy(struct cpu *cpu)
{
    struct native *const native = &cpu->native;

    copy_unload(&native->copy);
    coroutine_destroy(&native->coroutine);
    if (native->address_space) {
        cpu->ports->exchange.words = native->cards_words;
        munmap(native->address_space, MAPPED_BYTES);
    }
    free(native->earlier_words);
}

static void switch_to_firmware(void *argument)
{
    struct cpu *const cpu = argument;

    coroutine_resume(&cpu->native.coroutine);
}

static void run_guarded(struct cpu *cpu)
{
    struct coroutine *const coroutine = &cpu->native.coroutine;

    cpu->native.is_running = true;
    sleep_use_link(&cpu->native.link);
    const char *const fault =
        guard_call(&(struct guarded_call){switch_to_firmware, describe_stop, cpu, true});

    sleep_use_link(NULL);
    cpu->native.is_running = false;
    if (fault) {
        coroutine_note_escape(coroutine);
        native_stop(cpu, coroutine_has_filled_stack(coroutine)
                             ? "its native code overflowed its stack of 1 MiB"
                             : fault);
    } else if (coroutine->finished) {
        native_stop(cpu, FIRMWARE_ENTRY_NAME " has returned, so nothing would take the next call");
    }
}

static void pass_writes_to_twin(struct cpu *cpu)
{
    const struct exchange *const exchange = &cpu->ports->exchange;

    for (uint32_t index = 0; index < exchange->bytes / 4; index++) {
        if (exchange->words[index] != cpu->native.earlier_words[index]) {
            exchange_store(exchange->twin, 4 * (uint64_t)index, exchange->words[index]);
        }
    }
}

/* What it writes through its pointer is not seen as it happens, so it is looked for afterwards. */
void native_resume(struct cpu *cpu)
{
    const struct ports *const ports = cpu->ports;
    const struct exchange *const exchange = &ports->exchange;
    uint32_t *const earlier = exchange->twin || ports->seeker ? cpu->native.earlier_words : NULL;

    if (earlier) {
        memcpy(earlier, exchange->words, exchange->bytes);
    }
    run_guarded(cpu);
    if (!earlier || memcmp(earlier, exchange->words, exchange->bytes) == 0) {
        return;
    }
    if (exchange->twin) {
        pass_writes_to_twin(cpu);
    }
    ports_wake_seeker(ports);
}

static void run_entry(void *argument)
{
    const struct cpu *const cpu = argument;

    cpu->native.copy.entry();
}

void native_enter(struct cpu *cpu)
{
    coroutine_prepare(&cpu->native.coroutine, run_entry, cpu);
    native_resume(cpu);
}
