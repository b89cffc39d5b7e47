/* Puts a design behind the C interface, where no exception may pass. */
#include <cstdio>
#include <exception>

#include "rtl/plugin/glue/design.hpp"

namespace
{

struct Handle {
    const design_setup &setup;
    std::unique_ptr<cclosim::Design> design;
    bool has_stopped;
};

template <class Action> bool attempt(const design_setup &setup, Action action)
{
    try {
        action();
        return true;
    } catch (const std::exception &exception) {
        std::snprintf(setup.cause, DESIGN_CAUSE_BYTES, "%s", exception.what());
    } catch (...) {
        std::snprintf(setup.cause, DESIGN_CAUSE_BYTES, "it threw an exception");
    }
    return false;
}

void *create(const design_setup *setup)
{
    Handle *handle = nullptr;

    /* The first exception needs thread-local data, for which a bad_alloc would find no room. */
    static_cast<void>(std::current_exception());
    attempt(*setup, [&] { handle = new Handle{*setup, cclosim::create(*setup), false}; });
    return handle;
}

void destroy(void *design)
{
    const std::unique_ptr<Handle> handle(static_cast<Handle *>(design));

    if (!handle->has_stopped) {
        attempt(handle->setup, [&] { handle->design->finish(); });
    }
}

void *value_of(void *design, size_t port)
{
    return static_cast<Handle *>(design)->design->value_of(port);
}

bool evaluate(void *design, uint64_t picoseconds)
{
    Handle &handle = *static_cast<Handle *>(design);

    handle.has_stopped = !attempt(handle.setup, [&] { handle.design->evaluate(picoseconds); });
    return !handle.has_stopped;
}

bool trace(void *design, design_writer *write, void *sink)
{
    Handle &handle = *static_cast<Handle *>(design);

    return attempt(handle.setup, [&] { handle.design->trace(write, sink); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) const design_class *cclosim_design()
{
    static const cclosim::Description description = cclosim::describe();
    static const design_class design = {
        DESIGN_ABI_VERSION,
        description.kind,
        description.is_systemc,
        description.ports.data(),
        description.ports.size(),
        create,
        destroy,
        value_of,
        evaluate,
        description.can_trace ? trace : nullptr,
    };

    return &design;
}
