/* A module whose design is Verilator's C++ model. It is compiled together with that model. */
#include "Vdesign.h"
#include "design_ports.h"
#include "rtl/plugin/glue/verilator.hpp"

namespace cclosim
{

class VerilatedDesign final : public Design
{
  public:
    explicit VerilatedDesign(const design_setup &setup) : context_(setup), model_(&context_)
    {
    }

    ~VerilatedDesign() override
    {
        context_.enter();
#if VM_COVERAGE
        context_.write_coverage();
#endif
    }

    void *value_of(size_t port) override
    {
#define ADDRESS(name, msb, lsb, is_output) &model_.name,
        const std::vector<void *> values = {DESIGN_PORTS(ADDRESS)};
#undef ADDRESS
        return values[port];
    }

    void evaluate(uint64_t picoseconds) override
    {
        context_.enter();
        context_.time(picoseconds);
        model_.eval();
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
#define DESCRIBE(name, msb, lsb, is_output) {#name, (msb) - (lsb) + 1, is_output, false},
    return {DESIGN_KIND, false, VM_TRACE, {DESIGN_PORTS(DESCRIBE)}};
#undef DESCRIBE
}

std::unique_ptr<Design> create(const design_setup &setup)
{
    return std::make_unique<VerilatedDesign>(setup);
}

} // namespace cclosim
