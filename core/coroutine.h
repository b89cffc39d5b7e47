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

#endif
