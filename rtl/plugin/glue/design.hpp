/* The C++ side of abi.h, which the glue for Verilator and for SystemC share. */
#ifndef RTL_PLUGIN_GLUE_DESIGN_HPP
#define RTL_PLUGIN_GLUE_DESIGN_HPP

#include <memory>
#include <vector>

#include "rtl/plugin/abi.h"

namespace cclosim
{

/* One instance. It stops the simulation by throwing. */
class Design
{
  public:
    virtual ~Design() = default;
    virtual void *value_of(size_t port) = 0;
    virtual void evaluate(uint64_t picoseconds) = 0;
    virtual void trace(design_writer *, void *)
    {
    }

    /* Comes before the destructor, unless the design has stopped itself. */
    virtual void finish()
    {
    }
};

struct Description {
    const char *kind;
    bool is_systemc;
    bool can_trace;
    std::vector<design_port> ports;
};

/* Each module defines these two. */
Description describe();
std::unique_ptr<Design> create(const design_setup &setup);

} // namespace cclosim

#endif
