/* Tells AddressSanitizer about pools and coroutine stacks, which it cannot see by itself. */
#ifndef CORE_SANITIZER_H
#define CORE_SANITIZER_H

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN 1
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

#endif
