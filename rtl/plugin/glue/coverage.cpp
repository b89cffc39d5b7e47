/* Linked only into modules that count which lines have run. */
#include <cstdlib>
#include <unistd.h>

#include <verilated_cov.cpp>

#include "rtl/plugin/glue/verilator.hpp"

void cclosim::Context::write_coverage()
{
    const char *const folder = std::getenv("CCLOSIM_COVERAGE_DIR");
    const std::string ending = ".dat";

    if (!folder) {
        return;
    }
    std::string path = std::string(folder) + "/coverage-XXXXXX" + ending;
    const int descriptor = mkstemps(path.data(), static_cast<int>(ending.size()));

    if (descriptor < 0) {
        std::perror(path.c_str());
        return;
    }
    close(descriptor);
    coveragep()->write(path.c_str());
}
