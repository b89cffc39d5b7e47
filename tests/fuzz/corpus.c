/* Stands in for libFuzzer, so that any build can give a target the files of its corpus. */
#include <stdio.h>
#include <stdlib.h>

#include "core/file.h"
#include "core/util.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE...\n", argv[0]);
        return 2;
    }
    for (int index = 1; index < argc; index++) {
        struct contents contents;
        struct error error;

        fprintf(stderr, "%s\n", argv[index]);
        if (!file_read(argv[index], 16 * MIB, &contents, &error)) {
            fprintf(stderr, "%s\n", error.text);
            return 2;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)contents.bytes, contents.length);
        free(contents.bytes);
    }
    return 0;
}
