/* Stands in for the vendor's header of this name, as far as the control processor's FIFOs need. */
#ifndef CCLOSIM_AP_AXI_SDATA_H
#define CCLOSIM_AP_AXI_SDATA_H

#include <cstdint>

namespace cclosim
{

/* A field of an AXI-Stream word. It takes any integer, even in braces, and keeps the low bits. */
template <int Bits> class Field
{
    static_assert(Bits >= 1 && Bits <= 32, "the control processor's words have 32 bits");

  public:
    constexpr Field() = default;

    template <typename Integer>
    constexpr Field(Integer value) : bits(static_cast<std::uint32_t>(value) & (~0U >> (32 - Bits)))
    {
    }

    constexpr operator std::uint32_t() const
    {
        return bits;
    }

  private:
    std::uint32_t bits = 0;
};

} // namespace cclosim

/* Only `data` has any effect: the hardware knows a message's end by its words. */
template <int Bits, int UserBits, int IdBits, int DestBits> struct ap_axiu {
    cclosim::Field<Bits> data;
    cclosim::Field<(Bits + 7) / 8> keep;
    cclosim::Field<(Bits + 7) / 8> strb;
    cclosim::Field<1> last;
};

#endif
