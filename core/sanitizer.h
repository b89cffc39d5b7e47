/* Tells the sanitizers about pools and coroutine stacks, which they cannot see by themselves. */
#ifndef CORE_SANITIZER_H
#define CORE_SANITIZER_H

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN 1
#elif defined(__SANITIZE_THREAD__)
#define HAS_TSAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN 1
#elif __has_feature(thread_sanitizer)
#define HAS_TSAN 1
#endif
#endif

#ifdef HAS_ASAN
#include <sanitizer/asan_interface.h>
#define MARK_UNUSABLE(start, bytes)             __asan_poison_memory_region(start, bytes)
#define MARK_USABLE(start, bytes)               __asan_unpoison_memory_region(start, bytes)
#define STACK_SWITCH_BEGIN(saved, start, bytes) __sanitizer_start_switch_fiber(saved, start, bytes)
#define STACK_SWITCH_END(saved, start, bytes)   __sanitizer_finish_switch_fiber(saved, start, bytes)
#else
#define MARK_UNUSABLE(start, bytes)             ((void)0)
#define MARK_USABLE(start, bytes)               ((void)0)
#define STACK_SWITCH_BEGIN(saved, start, bytes) ((void)(saved))
#define STACK_SWITCH_END(saved, start, bytes)   ((void)(saved))
#endif

/* ThreadSanitizer keeps a call stack for each fiber. Switch in the very function that jumps. */
#ifdef HAS_TSAN
#include <sanitizer/tsan_interface.h>
#define FIBER_CREATE(fiber)    ((fiber) = __tsan_create_fiber(0))
#define FIBER_DESTROY(fiber)   ((fiber) ? __tsan_destroy_fiber(fiber) : (void)0)
#define FIBER_NOTE_OWN(fiber)  ((fiber) = __tsan_get_current_fiber())
#define FIBER_SWITCH_TO(fiber) __tsan_switch_to_fiber(fiber, 0)
#else
#define FIBER_CREATE(fiber)    ((void)0)
#define FIBER_DESTROY(fiber)   ((void)0)
#define FIBER_NOTE_OWN(fiber)  ((void)0)
#define FIBER_SWITCH_TO(fiber) ((void)0)
#endif

/* For memory that passes between threads within a library which ThreadSanitizer cannot see into. */
#ifdef HAS_TSAN
#define MARK_HANDED_OVER(memory) __tsan_release(memory)
#define MARK_TAKEN_OVER(memory)  __tsan_acquire(memory)
#else
#define MARK_HANDED_OVER(memory) ((void)0)
#define MARK_TAKEN_OVER(memory)  ((void)0)
#endif

#endif
