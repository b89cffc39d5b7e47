/* A module from another version of cclosim, of which only the first word can be understood. */
#include "rtl/plugin/abi.h"

const uint32_t *cclosim_design(void);

const uint32_t *cclosim_design(void)
{
    static const uint32_t version = DESIGN_ABI_VERSION + 1;

    return &version;
}
