/* A SystemC module as a design: a signal on each of its ports, and the kernel run in steps. */
#ifndef RTL_PLUGIN_GLUE_SYSTEMC_HPP
#define RTL_PLUGIN_GLUE_SYSTEMC_HPP

#include <algorithm>
#include <cstring>
#include <functional>
#include <type_traits>

#include <systemc>

#include "rtl/plugin/glue/design.hpp"
#include "rtl/plugin/glue/systemc_values.hpp"

namespace cclosim
{

/* The signal on a port, and its bits as cclosim reads and writes them. */
class Net
{
  public:
    explicit Net(unsigned bits) : words(words_for(bits))
    {
    }
    virtual ~Net() = default;

    /* From the words to the signal for an input, and the other way for an output. */
    virtual void carry() = 0;

    std::vector<uint32_t> words;
};

template <class Value> class InputNet final : public Net
{
  public:
    /* The kernel may start for another instance, and this one must then see zeros, not X. */
    explicit InputNet(sc_core::sc_in<Value> &port) : Net(bits_of<Value>())
    {
        port.bind(signal_);
        carry();
    }

    void carry() override
    {
        if (words != written_) {
            written_ = words;
            set_value(value_, words.data());
            signal_.write(value_);
        }
    }

  private:
    sc_core::sc_signal<Value> signal_;
    Value value_{};
    std::vector<uint32_t> written_;
};

template <class Value> class OutputNet final : public Net
{
  public:
    explicit OutputNet(sc_core::sc_inout<Value> &port) : Net(bits_of<Value>())
    {
        port.bind(signal_);
    }

    void carry() override
    {
        get_value(signal_.read(), words.data());
    }

  private:
    sc_core::sc_signal<Value> signal_;
};

class SystemcDesign : public Design
{
  public:
    /* Throws if the process's kernel belongs to another cluster. */
    explicit SystemcDesign(const design_setup &setup);
    ~SystemcDesign() override;

    void *value_of(size_t port) override;
    void evaluate(uint64_t picoseconds) override;

    template <class Value> void connect(sc_core::sc_in<Value> &port)
    {
        inputs_.push_back(nets_.emplace_back(new InputNet<Value>(port)).get());
    }

    template <class Value> void connect(sc_core::sc_inout<Value> &port)
    {
        outputs_.push_back(nets_.emplace_back(new OutputNet<Value>(port)).get());
    }

  private:
    const void *&tenant_; /* the cluster that has the kernel */
    std::vector<std::unique_ptr<Net>> nets_;
    std::vector<Net *> inputs_;
    std::vector<Net *> outputs_;
};

template <class Value> design_port describe_port(const char *name, sc_core::sc_in<Value> *)
{
    return {name, bits_of<Value>(), false, is_container<Value>};
}

template <class Value> design_port describe_port(const char *name, sc_core::sc_inout<Value> *)
{
    return {name, bits_of<Value>(), true, is_container<Value>};
}

/* The ports that a module has, in the order in which the design numbers them. */
template <class Module> class PortList
{
  public:
    /* `member` gives a module's port of that name, and cannot be called if it has none. */
    template <class Member> void add_if_present(const char *name, Member member)
    {
        if constexpr (std::is_invocable_v<Member, Module &>) {
            using Port = std::remove_reference_t<std::invoke_result_t<Member, Module &>>;

            if (!has(name)) {
                ports.push_back(describe_port(name, static_cast<Port *>(nullptr)));
                connectors_.push_back([member](SystemcDesign &design, Module &module) {
                    design.connect(member(module));
                });
            }
        }
    }

    void connect(SystemcDesign &design, Module &module) const
    {
        for (const auto &connector : connectors_) {
            connector(design, module);
        }
    }

    std::vector<design_port> ports;

  private:
    bool has(const char *name) const
    {
        return std::any_of(ports.begin(), ports.end(), [name](const design_port &port) {
            return std::strcmp(port.name, name) == 0;
        });
    }

    std::vector<std::function<void(SystemcDesign &, Module &)>> connectors_;
};

/* For the lists of ports, where `list` is a PortList. */
#define ADD_PORT(name)                                                                             \
    list.add_if_present(#name, [](auto &module) -> decltype((module.name)) { return module.name; });

} // namespace cclosim

#endif
