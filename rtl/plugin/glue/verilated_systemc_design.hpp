/* A module whose design is Verilator's SystemC model. It is compiled together with that model. */
#include "Vdesign.h"
#include "design_ports.h"
#include "rtl/plugin/glue/systemc.hpp"
#include "rtl/plugin/glue/verilator.hpp"

namespace cclosim
{

/* Built once, so its many small functions are not worth optimising. */
__attribute__((cold)) static PortList<Vdesign> list_ports()
{
    PortList<Vdesign> list;

    DESIGN_PORTS(ADD_PORT)
    return list;
}

class VerilatedSystemcDesign final : public SystemcDesign
{
  public:
    /* The model takes the context that was made last. */
    explicit VerilatedSystemcDesign(const design_setup &setup)
        : SystemcDesign(setup), context_(setup), model_(setup.name)
    {
        list_ports().connect(*this, model_);
    }

    ~VerilatedSystemcDesign() override
    {
        context_.enter();
#if VM_COVERAGE
        context_.write_coverage();
#endif
    }

    void evaluate(uint64_t picoseconds) override
    {
        context_.enter();
        SystemcDesign::evaluate(picoseconds);
    }

#if VM_TRACE
    void trace(design_writer *write, void *sink) override
    {
        context_.enter();
        tracer_.dump(model_, write, sink);
    }
#endif

    void finish() override
    {
        context_.enter();
        model_.final();
    }

  private:
    Context context_;
    Vdesign model_;
    Tracer tracer_;
};

Description describe()
{
    return {DESIGN_KIND, true, VM_TRACE, list_ports().ports};
}

std::unique_ptr<Design> create(const design_setup &setup)
{
    return std::make_unique<VerilatedSystemcDesign>(setup);
}

} // namespace cclosim
