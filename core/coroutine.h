/* Coroutines, so that firmware and host programs read as plain sequential code. */
#ifndef CORE_COROUTINE_H
#define CORE_COROUTINE_H

#include <stdbool.h>
#include <stddef.h>

struct coroutine {
    void (*body)(void *argument);
    void *argument;
    bool finished;

    void *stack;
    size_t stack_bytes;
    void *context;
    void *resumer;
    const void *resumer_stack;
    size_t resumer_stack_bytes;
    void *fiber; /* these two only under ThreadSanitizer */
    void *resumer_fiber;
};

/* Reserves the stack, which costs memory only where it is used. */
bool coroutine_init(struct coroutine *coroutine, size_t stack_bytes);

/* Safe on a zeroed coroutine. */
void coroutine_destroy(struct coroutine *coroutine);

/* Makes the next resume enter `body`. A body that had not finished is abandoned. */
void coroutine_prepare(struct coroutine *coroutine, void (*body)(void *), void *argument);

/* Runs the body until it yields or returns. */
void coroutine_resume(struct coroutine *coroutine);

void coroutine_yield(struct coroutine *coroutine);

/* For a resumer that a signal's handler has jumped back to, from within the body. */
void coroutine_note_escape(struct coroutine *coroutine);

/* Whether a body has ever used the far end of the stack. */
bool coroutine_has_filled_stack(const struct coroutine *coroutine);

#endif
