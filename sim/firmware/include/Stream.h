/*
 * Stands in for hlslib's header of this name, for firmware in ACCL's emulation mode. Its arrays
 * `cmd_fifos` and `sts_fifos` become the channels of cclosim_firmware.h, and the clocks of
 * std::chrono show simulated time.
 */
#ifndef CCLOSIM_STREAM_H
#define CCLOSIM_STREAM_H

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "cclosim_firmware.h"

namespace hlslib
{

/* It holds nothing: its place in its array names the channel, and the card has the real depths. */
template <typename Word, std::size_t Depth = 0> class Stream
{
  public:
    void Push(const Word &word)
    {
        cclosim_act(CCLOSIM_PUT, place_in(cclosim_link_1.cmd_fifos), word.data);
    }

    Word Pop()
    {
        Word word{};

        word.data = cclosim_act(CCLOSIM_GET, place_in(cclosim_link_1.sts_fifos), 0);
        return word;
    }

    bool IsEmpty() const
    {
        return cclosim_act(CCLOSIM_IS_EMPTY, place_in(cclosim_link_1.sts_fifos), 0) != 0;
    }

  private:
    /* A stream that is not in the array gets no channel, which cclosim reports. */
    std::uint32_t place_in(const void *array) const
    {
        for (std::uint32_t channel = 0; array && channel < CCLOSIM_CHANNEL_COUNT; channel++) {
            if (this == static_cast<const Stream *>(array) + channel) {
                return channel;
            }
        }
        return CCLOSIM_CHANNEL_COUNT;
    }
};

} // namespace hlslib

namespace cclosim
{

template <typename Clock> typename Clock::time_point simulated_now()
{
    const std::chrono::nanoseconds time(cclosim_act(CCLOSIM_READ_NANOSECONDS, 0, 0));

    return typename Clock::time_point(std::chrono::duration_cast<typename Clock::duration>(time));
}

} // namespace cclosim

/* These take the place of the C++ library's. high_resolution_clock is one of the two. */

inline std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept
{
    return cclosim::simulated_now<system_clock>();
}

inline std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept
{
    return cclosim::simulated_now<steady_clock>();
}

#endif
