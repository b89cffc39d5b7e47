#include "core/coroutine.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/sanitizer.h"

/* Boost.Context's switch has C linkage, but only a C++ header. */
struct transfer {
    void *from;
    void *data;
};
extern struct transfer jump_fcontext(void *to, void *data);
extern void *make_fcontext(void *stack_top, size_t stack_bytes, void (*entry)(struct transfer));

static size_t guard_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool coroutine_init(struct coroutine *coroutine, size_t stack_bytes)
{
    const size_t mapped_bytes = guard_bytes() + stack_bytes;
    char *const mapping = mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

    *coroutine = (struct coroutine){.finished = true};
    if (mapping == MAP_FAILED) {
        return false;
    }
    if (mprotect(mapping, guard_bytes(), PROT_NONE) != 0) {
        munmap(mapping, mapped_bytes);
        return false;
    }
    coroutine->stack = mapping + guard_bytes();
    coroutine->stack_bytes = stack_bytes;
    return true;
}

void coroutine_destroy(struct coroutine *coroutine)
{
    if (coroutine->stack) {
        FIBER_DESTROY(coroutine->fiber);
        MARK_USABLE(coroutine->stack, coroutine->stack_bytes);
        munmap((char *)coroutine->stack - guard_bytes(), guard_bytes() + coroutine->stack_bytes);
        coroutine->stack = NULL;
    }
}

static void arrive(struct coroutine *coroutine, struct transfer transfer, void *frames)
{
    STACK_SWITCH_END(frames, &coroutine->resumer_stack, &coroutine->resumer_stack_bytes);
    coroutine->resumer = transfer.from;
}

static void enter(struct transfer transfer)
{
    struct coroutine *const coroutine = transfer.data;

    arrive(coroutine, transfer, NULL);
    coroutine->body(coroutine->argument);
    coroutine->finished = true;
    coroutine_yield(coroutine);
}

void coroutine_prepare(struct coroutine *coroutine, void (*body)(void *), void *argument)
{
    char *const top = (char *)coroutine->stack + coroutine->stack_bytes;

    MARK_USABLE(coroutine->stack, coroutine->stack_bytes);
    FIBER_DESTROY(coroutine->fiber);
    FIBER_CREATE(coroutine->fiber);
    coroutine->body = body;
    coroutine->argument = argument;
    coroutine->finished = false;
    coroutine->context = make_fcontext(top, coroutine->stack_bytes, enter);
}

void coroutine_resume(struct coroutine *coroutine)
{
    void *frames = NULL;

    assert(!coroutine->finished);
    STACK_SWITCH_BEGIN(&frames, coroutine->stack, coroutine->stack_bytes);
    FIBER_NOTE_OWN(coroutine->resumer_fiber);
    FIBER_SWITCH_TO(coroutine->fiber);
    coroutine->context = jump_fcontext(coroutine->context, coroutine).from;
    STACK_SWITCH_END(frames, NULL, NULL);
}

void coroutine_yield(struct coroutine *coroutine)
{
    void *frames = NULL;

    STACK_SWITCH_BEGIN(coroutine->finished ? NULL : &frames, coroutine->resumer_stack,
                       coroutine->resumer_stack_bytes);
    FIBER_SWITCH_TO(coroutine->resumer_fiber);
    const struct transfer transfer = jump_fcontext(coroutine->resumer, NULL);

    arrive(coroutine, transfer, frames);
}

void coroutine_note_escape(struct coroutine *coroutine)
{
    coroutine->finished = true;
    STACK_SWITCH_BEGIN(NULL, coroutine->resumer_stack, coroutine->resumer_stack_bytes);
    STACK_SWITCH_END(NULL, NULL, NULL);
}

bool coroutine_has_filled_stack(const struct coroutine *coroutine)
{
    unsigned char is_in_memory = 0;

    return mincore(coroutine->stack, 1, &is_in_memory) == 0 && (is_in_memory & 1);
}
