/*
 * The pins of each kind of plug-in, and the names of the ports that they are wired to.
 *
 * A port's bits lie in its pin as a little-endian number. In each list, IN and OUT are seen from
 * the plug-in, and take a port's name, its width, and its member of the pins. Every plug-in also
 * has the inputs ap_clk and ap_rst_n. docs/plugins.md says what the ports mean.
 */
#ifndef RTL_PLUGIN_PINS_H
#define RTL_PLUGIN_PINS_H

#include <stdint.h>

enum {
    AXIS_BYTES = 64,
    EXCHANGE_READ_PORTS = 9,
    EXCHANGE_WRITE_PORTS = 5,
    EXCHANGE_PORT_WORDS = 7,
};

/* One AXI-Stream. A stream that has narrower signals, or lacks some, leaves the rest alone. */
struct axis {
    uint8_t data[AXIS_BYTES];
    uint8_t user[AXIS_BYTES];
    uint64_t keep;
    uint8_t dest;
    uint8_t last;
    uint8_t valid;
    uint8_t ready;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a pin is the name of a member. */

/* FORTH declares the signals that go with the data, and BACK the one that goes against it. */
#define AXIS_PORTS(FORTH, BACK, name, bits, pin)                                                   \
    FORTH(name##_tdata, bits, pin.data)                                                            \
    FORTH(name##_tvalid, 1, pin.valid)                                                             \
    BACK(name##_tready, 1, pin.ready)

#define AXIS_BURST_PORTS(FORTH, BACK, name, pin)                                                   \
    AXIS_PORTS(FORTH, BACK, name, 512, pin)                                                        \
    FORTH(name##_tkeep, 64, pin.keep)                                                              \
    FORTH(name##_tlast, 1, pin.last)

#define AXIS_ROUTED_PORTS(FORTH, BACK, name, pin)                                                  \
    AXIS_BURST_PORTS(FORTH, BACK, name, pin)                                                       \
    FORTH(name##_tdest, 8, pin.dest)

struct reducer_pins {
    uint8_t reset_n;
    struct axis operands[2];
    struct axis result;
};

#define REDUCER_PORTS(IN, OUT)                                                                     \
    AXIS_ROUTED_PORTS(IN, OUT, m_axis_arith_op0, operands[0])                                      \
    AXIS_ROUTED_PORTS(IN, OUT, m_axis_arith_op1, operands[1])                                      \
    AXIS_BURST_PORTS(OUT, IN, s_axis_arith_res, result)

struct kernel_pins {
    uint8_t reset_n;
    struct axis from_card;
    struct axis to_card;
    struct axis call;
    struct axis call_ack;

    /* What a host would tell a kernel through its arguments. A kernel needs none of these. */
    uint8_t configured;
    uint32_t rank;
    uint32_t ranks;
    uint32_t comm;
    uint32_t arith;
    uint8_t idle;
};

#define KERNEL_PORTS(IN, OUT)                                                                      \
    AXIS_ROUTED_PORTS(IN, OUT, m_axis_krnl, from_card)                                             \
    AXIS_ROUTED_PORTS(OUT, IN, s_axis_krnl, to_card)                                               \
    AXIS_PORTS(OUT, IN, s_axis_call_req, 32, call)                                                 \
    OUT(s_axis_call_req_tlast, 1, call.last)                                                       \
    AXIS_PORTS(IN, OUT, m_axis_call_ack, 32, call_ack)                                             \
    IN(m_axis_call_ack_tlast, 1, call_ack.last)                                                    \
    IN(cclo_configured, 1, configured)                                                             \
    IN(cclo_rank, 32, rank)                                                                        \
    IN(cclo_ranks, 32, ranks)                                                                      \
    IN(cclo_comm, 32, comm)                                                                        \
    IN(cclo_arith, 32, arith)                                                                      \
    OUT(ap_idle, 1, idle)

struct axi_lite {
    uint32_t write_data;
    uint32_t read_data;
    uint8_t write_address;
    uint8_t write_address_valid;
    uint8_t write_address_ready;
    uint8_t write_strobe;
    uint8_t write_valid;
    uint8_t write_ready;
    uint8_t response;
    uint8_t response_valid;
    uint8_t response_ready;
    uint8_t read_address;
    uint8_t read_address_valid;
    uint8_t read_address_ready;
    uint8_t read_response;
    uint8_t read_valid;
    uint8_t read_ready;
};

#define AXI_LITE_PORTS(IN, OUT, name, pin)                                                         \
    IN(name##_awaddr, 8, pin.write_address)                                                        \
    IN(name##_awvalid, 1, pin.write_address_valid)                                                 \
    OUT(name##_awready, 1, pin.write_address_ready)                                                \
    IN(name##_wdata, 32, pin.write_data)                                                           \
    IN(name##_wstrb, 4, pin.write_strobe)                                                          \
    IN(name##_wvalid, 1, pin.write_valid)                                                          \
    OUT(name##_wready, 1, pin.write_ready)                                                         \
    OUT(name##_bresp, 2, pin.response)                                                             \
    OUT(name##_bvalid, 1, pin.response_valid)                                                      \
    IN(name##_bready, 1, pin.response_ready)                                                       \
    IN(name##_araddr, 8, pin.read_address)                                                         \
    IN(name##_arvalid, 1, pin.read_address_valid)                                                  \
    OUT(name##_arready, 1, pin.read_address_ready)                                                 \
    OUT(name##_rdata, 32, pin.read_data)                                                           \
    OUT(name##_rresp, 2, pin.read_response)                                                        \
    OUT(name##_rvalid, 1, pin.read_valid)                                                          \
    IN(name##_rready, 1, pin.read_ready)

/* The structs from here to the data plane's pins are those of cclo_pkg.sv, which describes them. */

struct exchange_read_pins {
    uint64_t offset : 63;
    uint64_t is_enabled : 1;
};

struct exchange_write_pins {
    uint32_t words[EXCHANGE_PORT_WORDS];
    uint32_t offset;
    uint16_t mask;
    uint16_t buffer;
    uint32_t session;
};

struct match_pins {
    uint32_t session;
    uint32_t source;
    uint32_t tag;
    uint32_t sequence;
};

struct report_pins {
    uint64_t addresses[3];
    struct match_pins wanted;
    uint16_t flags;
    uint16_t buffer;
};

struct read_port_pins {
    struct axis request;
    struct axis data;
};

struct write_port_pins {
    struct axis data;
    uint8_t taken;
    uint8_t refused;
    uint8_t acknowledged;
};

struct dataplane_pins {
    uint8_t reset_n;
    struct axi_lite control;

    struct axis move;
    struct axis status;
    struct axis offer;
    struct axis notification;
    uint8_t notification_room;
    uint8_t notifications_shown;
    uint8_t probe_valid;
    uint8_t probe_hit;
    struct match_pins probe;

    struct read_port_pins reads[2];
    struct write_port_pins writes[2];
    struct axis tx;
    struct axis rx;
    uint32_t tx_room;

    uint8_t kernel_beats;
    struct axis from_kernel;
    struct axis to_kernel;
    struct axis operands[2];
    struct axis reduced;

    struct exchange_read_pins exchange_reads[EXCHANGE_READ_PORTS];
    uint32_t exchange_words[EXCHANGE_READ_PORTS][EXCHANGE_PORT_WORDS];
    struct exchange_write_pins exchange_writes[EXCHANGE_WRITE_PORTS];
    struct report_pins report;
};

#define READ_PORT_PORTS(IN, OUT, name, pin)                                                        \
    AXIS_PORTS(OUT, IN, m_axis_##name##_cmd, 128, pin.request)                                     \
    AXIS_PORTS(IN, OUT, s_axis_##name, 512, pin.data)                                              \
    IN(s_axis_##name##_tlast, 1, pin.data.last)                                                    \
    IN(s_axis_##name##_tuser, 1, pin.data.user)

#define WRITE_PORT_PORTS(IN, OUT, name, pin)                                                       \
    AXIS_BURST_PORTS(OUT, IN, m_axis_##name, pin.data)                                             \
    OUT(m_axis_##name##_tuser, 128, pin.data.user)                                                 \
    IN(name##_taken_i, 1, pin.taken)                                                               \
    IN(name##_refused_i, 1, pin.refused)                                                           \
    IN(name##_acknowledged_i, 1, pin.acknowledged)

#define DATAPLANE_PORTS(IN, OUT)                                                                   \
    AXI_LITE_PORTS(IN, OUT, s_axi_control, control)                                                \
    AXIS_PORTS(IN, OUT, s_axis_move, 512, move)                                                    \
    AXIS_PORTS(OUT, IN, m_axis_status, 32, status)                                                 \
    AXIS_PORTS(IN, OUT, s_axis_offer, 256, offer)                                                  \
    OUT(m_axis_notification_tdata, 256, notification.data)                                         \
    OUT(m_axis_notification_tuser, 1, notification.user)                                           \
    OUT(m_axis_notification_tvalid, 1, notification.valid)                                         \
    IN(notification_room_i, 4, notification_room)                                                  \
    OUT(notifications_shown_o, 4, notifications_shown)                                             \
    IN(probe_i, 128, probe)                                                                        \
    IN(probe_valid_i, 1, probe_valid)                                                              \
    OUT(probe_hit_o, 1, probe_hit)                                                                 \
    READ_PORT_PORTS(IN, OUT, read0, reads[0])                                                      \
    READ_PORT_PORTS(IN, OUT, read1, reads[1])                                                      \
    WRITE_PORT_PORTS(IN, OUT, write0, writes[0])                                                   \
    WRITE_PORT_PORTS(IN, OUT, write1, writes[1])                                                   \
    AXIS_BURST_PORTS(OUT, IN, m_axis_eth_tx, tx)                                                   \
    OUT(m_axis_eth_tx_tuser, 416, tx.user)                                                         \
    IN(eth_tx_room_i, 32, tx_room)                                                                 \
    AXIS_PORTS(IN, OUT, s_axis_eth_rx, 512, rx)                                                    \
    IN(s_axis_eth_rx_tlast, 1, rx.last)                                                            \
    IN(s_axis_eth_rx_tuser, 128, rx.user)                                                          \
    AXIS_PORTS(IN, OUT, s_axis_krnl, 512, from_kernel)                                             \
    IN(krnl_beats_i, 7, kernel_beats)                                                              \
    AXIS_ROUTED_PORTS(OUT, IN, m_axis_krnl, to_kernel)                                             \
    OUT(m_axis_krnl_tuser, 128, to_kernel.user)                                                    \
    AXIS_ROUTED_PORTS(OUT, IN, m_axis_arith_op0, operands[0])                                      \
    AXIS_ROUTED_PORTS(OUT, IN, m_axis_arith_op1, operands[1])                                      \
    AXIS_PORTS(IN, OUT, s_axis_arith_res, 512, reduced)                                            \
    OUT(exchange_read_o, 576, exchange_reads)                                                      \
    IN(exchange_words_i, 2016, exchange_words)                                                     \
    OUT(exchange_write_o, 1600, exchange_writes)                                                   \
    OUT(report_o, 352, report)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
