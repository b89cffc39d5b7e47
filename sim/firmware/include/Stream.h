/*
 * Stands in for hlslib's header of this name, for firmware in ACCL's emulation mode. Its arrays
 * `cmd_fifos` and `sts_fifos` become the channels of cclosim_firmware.h.
 */
#ifndef CCLOSIM_STREAM_H
#define CCLOSIM_STREAM_H

#ifndef __cplusplus
#error "firmware in emulation mode is C++, even in a .c file: build it with c++"
#endif

#include <chrono> /* such firmware counts on it */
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

#endif
