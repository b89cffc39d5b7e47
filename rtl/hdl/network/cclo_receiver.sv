// The receive path, with the rx-buffer engine. Ports without _i or _o are the data plane's own.
//
//   network -> depacketizer -> memory, kernel, notifications
//                 ^      +--> lander -> rx table -> mover -> claims -> enqueuer --+
//                 +---------------------------------------------------------------+
module cclo_receiver
  import cclo_pkg::*;
(
  input  logic            clk_i,
  input  logic            rst_ni,
  input  logic            clear_i,
  input  logic            start_i,
  input  logic            pause_i,
  input  buffers_t        buffer_count_i,

  // Data goes past this module, from the network to memory or the kernel.
  input  header_t         s_rx_header_i,
  input  burst_t          s_axis_eth_rx_tuser,
  input  logic            s_axis_eth_rx_tvalid,
  output logic            s_axis_eth_rx_tready,

  output keep_t           m_axis_write1_tkeep,
  output logic            m_axis_write1_tlast,
  output burst_t          m_axis_write1_tuser,
  output logic            m_axis_write1_tvalid,
  input  logic            m_axis_write1_tready,
  input  logic            write1_taken_i,
  input  logic            write1_refused_i,
  input  logic            write1_acknowledged_i,

  // A burst for the kernel is that of write1, with this handshake.
  output logic [7:0]      m_kernel_tdest_o,
  output logic            m_kernel_tvalid_o,
  input  logic            m_kernel_tready_i,
  input  logic            kernel_is_free_i,
  output logic            holds_kernel_o,

  output header_t         m_axis_notification_tdata,
  output logic            m_axis_notification_tuser,
  output logic            m_axis_notification_tvalid,
  input  logic [3:0]      notification_room_i,
  output logic [3:0]      notifications_shown_o,
  input  match_t          probe_i,
  input  logic            probe_valid_i,
  output logic            probe_hit_o,

  // The mover
  input  match_t          wanted_i,
  input  logic            seek_i,
  output logic            found_o,
  output rx_message_t     message_o,
  input  logic            take_i,
  input  claim_t          claim_i,
  output logic            claims_are_full_o,
  output logic            claim_valid_o,
  output claim_t          claim_o,
  input  logic            release_i,
  input  logic            release_all_i,

  // Exchange memory
  output exchange_read_t  buffer_read_o,
  input  entry_t          buffer_i,
  output exchange_read_t  status_read_o,
  input  word_t           status_i,
  output exchange_write_t status_o,
  output exchange_write_t landing_o,

  // For the report
  output logic            is_started_o,
  output logic            adds_o,
  output logic            lacks_rx_buffer_o,
  output logic            is_active_o
);

  struct packed {logic depacketizer, enqueuer, lander;} active;

  assign is_active_o = |active;

  logic        enqueued_valid, enqueued_pop, released_valid, released_pop;
  logic        landed_valid, landed_pop;
  buffer_t     enqueued, released;
  buffers_t    buffer_count;
  rx_message_t landed, added;

  cclo_depacketizer i_depacketizer (
    .clk_i, .rst_ni, .notification_room_i, .notifications_shown_o, .clear_i, .s_rx_header_i,
    .buffer_read_o, .buffer_i, .m_kernel_tvalid_o, .m_kernel_tready_i, .kernel_is_free_i,
    .holds_kernel_o, .lacks_rx_buffer_o,
    .is_started_i           (is_started_o),
    .s_rx_tuser_i           (s_axis_eth_rx_tuser),
    .s_rx_tvalid_i          (s_axis_eth_rx_tvalid),
    .s_rx_tready_o          (s_axis_eth_rx_tready),
    .enqueued_valid_i       (enqueued_valid),
    .enqueued_i             (enqueued),
    .enqueued_pop_o         (enqueued_pop),
    .m_tkeep_o              (m_axis_write1_tkeep),
    .m_tlast_o              (m_axis_write1_tlast),
    .m_tuser_o              (m_axis_write1_tuser),
    .m_tdest_o              (m_kernel_tdest_o),
    .m_memory_tvalid_o      (m_axis_write1_tvalid),
    .m_memory_tready_i      (m_axis_write1_tready),
    .taken_i                (write1_taken_i),
    .refused_i              (write1_refused_i),
    .acknowledged_i         (write1_acknowledged_i),
    .landed_valid_o         (landed_valid),
    .landed_o               (landed),
    .landed_pop_i           (landed_pop),
    .m_notification_tdata_o (m_axis_notification_tdata),
    .m_notification_tuser_o (m_axis_notification_tuser),
    .m_notification_tvalid_o(m_axis_notification_tvalid),
    .is_active_o            (active.depacketizer)
  );

  cclo_lander i_lander (
    .clk_i, .clear_i, .adds_o,
    .landed_valid_i(landed_valid),
    .landed_i      (landed),
    .landed_pop_o  (landed_pop),
    .entry_o       (landing_o),
    .added_o       (added),
    .is_active_o   (active.lander)
  );

  cclo_rx_table i_rx_table (
    .clk_i, .clear_i, .seek_i, .wanted_i, .found_o, .message_o, .take_i,
    .buffer_count_i(buffer_count),
    .add_i         (adds_o),
    .added_i       (added),
    .probe_i       (probe_valid_i),
    .probed_i      (probe_i),
    .hit_o         (probe_hit_o)
  );

  cclo_claims i_claims (
    .clk_i, .clear_i, .claim_i, .claim_valid_o, .claim_o, .release_i, .release_all_i,
    .push_i          (take_i),
    .is_full_o       (claims_are_full_o),
    .released_valid_o(released_valid),
    .released_o      (released),
    .released_pop_i  (released_pop)
  );

  cclo_enqueuer i_enqueuer (
    .clk_i, .clear_i, .start_i, .pause_i, .buffer_count_i, .is_started_o, .status_read_o, .status_i,
    .status_o,
    .buffer_count_o  (buffer_count),
    .released_valid_i(released_valid),
    .released_i      (released),
    .released_pop_o  (released_pop),
    .enqueued_valid_o(enqueued_valid),
    .enqueued_o      (enqueued),
    .enqueued_pop_i  (enqueued_pop),
    .is_active_o     (active.enqueuer)
  );

endmodule
