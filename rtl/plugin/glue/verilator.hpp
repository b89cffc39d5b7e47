/* What a Verilated model needs around it, whether it is plain C++ or SystemC. */
#ifndef RTL_PLUGIN_GLUE_VERILATOR_HPP
#define RTL_PLUGIN_GLUE_VERILATOR_HPP

#include <verilated.h>
#include <verilated_vcd_c.h>

#include "rtl/plugin/glue/design.hpp"

namespace cclosim
{

class Context : public VerilatedContext
{
  public:
    explicit Context(const design_setup &setup);

    /* Verilator's runtime finds the context through the thread. */
    void enter()
    {
        Verilated::threadContextp(this);
    }

    /* Into a new file in the folder that CCLOSIM_COVERAGE_DIR names, if it is set. */
    void write_coverage();
};

/* Hands Verilator's VCD to a writer, in place of a file. */
class Tracer : private VerilatedVcdFile
{
  public:
    template <class Model> void dump(Model &model, design_writer *writer, void *sink)
    {
        writer_ = writer;
        sink_ = sink;
        if (!vcd_) {
            vcd_ = std::make_unique<VerilatedVcdC>(static_cast<VerilatedVcdFile *>(this));
            model.trace(vcd_.get(), all_levels);
            vcd_->open("unused");
        }
        vcd_->dump(dumps_++);
        vcd_->flush();
        writer_ = nullptr;
    }

  private:
    static constexpr int all_levels = 99;

    bool open(const std::string &) override;
    void close() override;
    ssize_t write(const char *text, ssize_t length) override;

    design_writer *writer_ = nullptr;
    void *sink_ = nullptr;
    uint64_t dumps_ = 0;
    std::unique_ptr<VerilatedVcdC> vcd_;
};

} // namespace cclosim

#endif
