/* The programs that the tests of tests/host start as ranks. */
#ifndef TESTS_SUPPORT_HOST_PROGRAMS_H
#define TESTS_SUPPORT_HOST_PROGRAMS_H

#define ALLREDUCE        BUILD_DIRECTORY "/bin/example_allreduce"
#define PERSISTENT_BSEND BUILD_DIRECTORY "/bin/example_persistent_bsend"
#define CONFORMANCE      BUILD_DIRECTORY "/tests/host/conformance"
#define MISBEHAVE        BUILD_DIRECTORY "/tests/host/misbehave"
#define SOAK_PROGRAM     BUILD_DIRECTORY "/tests/host/soak_program"
#define COYOTE_PROGRAM   BUILD_DIRECTORY "/tests/host/coyote_program"

#endif
