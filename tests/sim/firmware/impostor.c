/* A library that is not firmware, and must not get as far as running. */
#include <stdio.h>

__attribute__((constructor)) static void construct(void)
{
    fputs("the impostor has run\n", stderr);
}

#ifdef HAS_ENTRY
void run_accl(void);

void run_accl(void)
{
}
#endif
