/* pcap and pcapng files, through `show` and `diff`. */
#include "tests/fuzz/command.h"
#include "tests/fuzz/fuzz.h"

#define SAMPLE SOURCE_DIRECTORY "/tests/fuzz/corpus/trace/rendezvous.trace"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *const path = fuzz_file(bytes, length);

    fuzz_command(show_command, "%s", path);
    fuzz_command(show_command, "%s --json --kind gap,nak,resend --frame 2..", path);
    if (length % 4 == 0) {
        fuzz_command(show_command, "%s --json", path);
    } else if (length % 4 == 1) {
        fuzz_command(diff_command, "%s %s", path, path);
    } else {
        fuzz_command(diff_command, "%s " SAMPLE "%s", path, length % 2 ? " --json" : "");
    }
    return 0;
}
