/* The types that a SystemC port may carry, to and from words of 32 bits, the lowest first. */
#ifndef RTL_PLUGIN_GLUE_SYSTEMC_VALUES_HPP
#define RTL_PLUGIN_GLUE_SYSTEMC_VALUES_HPP

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <systemc>

namespace cclosim
{

constexpr int word_bits = 32;

template <class Value, class... Bases>
constexpr bool is_one_of = (std::is_base_of_v<Bases, Value> || ...);

template <class Value>
constexpr bool is_container = std::is_integral_v<Value> && !std::is_same_v<Value, bool>;

template <class Value>
constexpr bool is_bit = std::is_same_v<Value, bool> || std::is_same_v<Value, sc_dt::sc_logic>;

template <class Value>
constexpr bool is_short_number = is_one_of<Value, sc_dt::sc_uint_base, sc_dt::sc_int_base>;

template <class Value>
constexpr bool is_long_number = is_one_of<Value, sc_dt::sc_unsigned, sc_dt::sc_signed>;

template <class Value>
constexpr bool is_vector = is_one_of<Value, sc_dt::sc_bv_base, sc_dt::sc_lv_base>;

template <class Value> unsigned bits_of()
{
    if constexpr (is_bit<Value>) {
        return 1;
    } else if constexpr (is_container<Value>) {
        return 8 * sizeof(Value);
    } else {
        static_assert(is_short_number<Value> || is_long_number<Value> || is_vector<Value>,
                      "a port must carry bool, sc_logic, an integer, sc_[big][u]int or sc_[bl]v");
        return static_cast<unsigned>(Value().length());
    }
}

/* There are always enough for a 64-bit number. */
inline size_t words_for(unsigned bits)
{
    return bits <= 2 * word_bits ? 2 : (bits + word_bits - 1) / word_bits;
}

template <class Value> void set_value(Value &value, const uint32_t *words)
{
    if constexpr (is_bit<Value>) {
        value = Value(words[0] != 0);
    } else if constexpr (is_vector<Value>) {
        for (int word = 0; word < value.size(); word++) {
            value.set_word(word, words[word]);
            value.set_cword(word, 0);
        }
    } else if constexpr (is_long_number<Value>) {
        value.set_packed_rep(const_cast<uint32_t *>(words));
    } else {
        value = static_cast<Value>(words[0] | sc_dt::uint64{words[1]} << word_bits);
    }
}

/* X and Z read as 0. */
template <class Value> void get_value(const Value &value, uint32_t *words)
{
    if constexpr (is_bit<Value>) {
        words[0] = value == Value(true);
    } else if constexpr (is_vector<Value>) {
        for (int word = 0; word < value.size(); word++) {
            words[word] = value.get_word(word) & ~value.get_cword(word);
        }
    } else if constexpr (is_long_number<Value>) {
        value.get_packed_rep(words);
    } else {
        const auto number = static_cast<sc_dt::uint64>(value);

        std::memcpy(words, &number, sizeof number);
    }
}

} // namespace cclosim

#endif
