/*
 * A module whose design is DesignTop, a user's SystemC class. C++ cannot list a class's members, so
 * every name that a port may have is tried.
 */
#include "rtl/plugin/glue/systemc.hpp"
#include "rtl/plugin/pins.h"

#define ADD_PIN(name, bits, member) ADD_PORT(name)

#define ADD_STREAM(name)                                                                           \
    ADD_PORT(name##_tdata)                                                                         \
    ADD_PORT(name##_TDATA)                                                                         \
    ADD_PORT(name##_tvalid)                                                                        \
    ADD_PORT(name##_TVALID)                                                                        \
    ADD_PORT(name##_tready)                                                                        \
    ADD_PORT(name##_TREADY)                                                                        \
    ADD_PORT(name##_tkeep)                                                                         \
    ADD_PORT(name##_TKEEP)                                                                         \
    ADD_PORT(name##_tstrb)                                                                         \
    ADD_PORT(name##_TSTRB)                                                                         \
    ADD_PORT(name##_tlast)                                                                         \
    ADD_PORT(name##_TLAST)                                                                         \
    ADD_PORT(name##_tdest)                                                                         \
    ADD_PORT(name##_TDEST)

#define ADD_BOTH_ENDS(name) ADD_STREAM(m_axis_##name) ADD_STREAM(s_axis_##name)

namespace cclosim
{

static PortList<DesignTop> list_ports()
{
    PortList<DesignTop> list;

    ADD_PORT(ap_clk)
    ADD_PORT(ap_rst_n)
    DATAPLANE_PORTS(ADD_PIN, ADD_PIN)
    REDUCER_PORTS(ADD_PIN, ADD_PIN)
    KERNEL_PORTS(ADD_PIN, ADD_PIN)
    ADD_BOTH_ENDS(arith_op0)
    ADD_BOTH_ENDS(arith_op1)
    ADD_BOTH_ENDS(arith_res)
    ADD_BOTH_ENDS(krnl)
    ADD_BOTH_ENDS(call_req)
    ADD_BOTH_ENDS(call_ack)
    return list;
}

class UsersDesign final : public SystemcDesign
{
  public:
    explicit UsersDesign(const design_setup &setup) : SystemcDesign(setup), top_(setup.name)
    {
        list_ports().connect(*this, top_);
    }

    /* So that a member that its constructor forgets is zero, and every run is the same. */
    static void *operator new(size_t bytes)
    {
        void *const memory = ::operator new (bytes, std::align_val_t{alignof(UsersDesign)});

        explicit_bzero(memory, bytes);
        return memory;
    }

    static void operator delete(void *memory)
    {
        ::operator delete (memory, std::align_val_t{alignof(UsersDesign)});
    }

  private:
    DesignTop top_;
};

Description describe()
{
    return {DESIGN_KIND, true, false, list_ports().ports};
}

std::unique_ptr<Design> create(const design_setup &setup)
{
    return std::make_unique<UsersDesign>(setup);
}

} // namespace cclosim
