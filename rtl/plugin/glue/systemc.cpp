/* Runs SystemC's kernel, of which a process has one for all its modules. */
#include "rtl/plugin/glue/systemc.hpp"

#include <cstdio>
#include <stdexcept>
#include <string>

using namespace sc_core;

/* The library refers to it from a main that never runs. */
extern "C" __attribute__((visibility("default"), weak)) int sc_main(int, char *[])
{
    return 1;
}

namespace
{

constexpr unsigned most_delta_cycles = 10000;

/* Modules share no code but the kernel, so this is kept among the kernel's objects. */
struct Tenancy : sc_object {
    static constexpr const char *object_name = "cclosim_tenancy";

    explicit Tenancy(const void *owner) : sc_object(object_name), cluster(owner)
    {
    }

    static Tenancy *find()
    {
        return static_cast<Tenancy *>(sc_find_object(object_name));
    }

    const void *cluster; /* nullptr once it has begun to be destroyed */
};

void handle_report(const sc_report &report, const sc_actions &actions)
{
    if (report.get_severity() >= SC_ERROR) {
        throw report;
    }
    if (report.get_severity() == SC_WARNING && (actions & SC_DISPLAY)) {
        std::fprintf(stderr, "%s\n", report.what());
    }
}

Tenancy &move_in(const void *cluster)
{
    Tenancy *const tenancy = Tenancy::find();

    if (!tenancy) {
        sc_report_handler::set_handler(handle_report);
        return *new Tenancy(cluster);
    }
    if (tenancy->cluster != cluster || sc_get_status() != SC_ELABORATION) {
        throw std::runtime_error("SystemC's kernel is global and has been used already, so a "
                                 "second cluster needs a process of its own");
    }
    return *tenancy;
}

void advance_to(uint64_t picoseconds)
{
    const sc_time time(static_cast<double>(picoseconds), SC_PS);

    if (time > sc_time_stamp()) {
        sc_start(time - sc_time_stamp());
    }
}

bool is_stopped()
{
    return sc_get_status() == SC_STOPPED;
}

void run_delta_cycles()
{
    if (sc_get_status() == SC_ELABORATION) {
        sc_start(SC_ZERO_TIME);
    }
    for (unsigned deltas = 0; !is_stopped() && sc_pending_activity_at_current_time(); deltas++) {
        if (deltas == most_delta_cycles) {
            throw std::runtime_error("its logic did not converge in " + std::to_string(deltas) +
                                     " delta cycles");
        }
        sc_start(SC_ZERO_TIME);
    }
}

/* The process is named, since time may wake one of another instance. */
std::string cause_of(const sc_report &report)
{
    const bool is_exception = std::strcmp(report.get_msg_type(), "uncaught exception") == 0;
    std::string cause = is_exception ? "" : report.get_msg_type();

    if (*report.get_msg()) {
        cause += (cause.empty() ? "" : ": ") + std::string(report.get_msg());
    }
    if (report.get_process_name()) {
        cause += " (in " + std::string(report.get_process_name()) + ")";
    }
    return cause;
}

} // namespace

namespace cclosim
{

SystemcDesign::SystemcDesign(const design_setup &setup) : tenant_(move_in(setup.cluster).cluster)
{
}

SystemcDesign::~SystemcDesign()
{
    tenant_ = nullptr;
}

void *SystemcDesign::value_of(size_t port)
{
    return nets_[port]->words.data();
}

void SystemcDesign::evaluate(uint64_t picoseconds)
{
    if (!tenant_) {
        throw std::runtime_error("SystemC's kernel cannot go on once an instance is gone");
    }
    try {
        advance_to(picoseconds);
        for (Net *const input : inputs_) {
            input->carry();
        }
        run_delta_cycles();
    } catch (const sc_report &report) {
        throw std::runtime_error(cause_of(report));
    }
    if (is_stopped()) {
        throw std::runtime_error("sc_stop");
    }
    for (Net *const output : outputs_) {
        output->carry();
    }
}

} // namespace cclosim
