// The data plane of a card: its control registers, mover and receiver, wired to the outer ports.
// docs/engines.md describes these.
module cclo_dataplane
  import cclo_pkg::*;
(
  input  logic        ap_clk,
  input  logic        ap_rst_n,

  input  logic [7:0]  s_axi_control_awaddr,
  input  logic        s_axi_control_awvalid,
  output logic        s_axi_control_awready,
  input  word_t       s_axi_control_wdata,
  input  logic [3:0]  s_axi_control_wstrb,
  input  logic        s_axi_control_wvalid,
  output logic        s_axi_control_wready,
  output logic [1:0]  s_axi_control_bresp,
  output logic        s_axi_control_bvalid,
  input  logic        s_axi_control_bready,
  input  logic [7:0]  s_axi_control_araddr,
  input  logic        s_axi_control_arvalid,
  output logic        s_axi_control_arready,
  output word_t       s_axi_control_rdata,
  output logic [1:0]  s_axi_control_rresp,
  output logic        s_axi_control_rvalid,
  input  logic        s_axi_control_rready,

  // The firmware
  input  move_t       s_axis_move_tdata,
  input  logic        s_axis_move_tvalid,
  output logic        s_axis_move_tready,
  output word_t       m_axis_status_tdata,
  output logic        m_axis_status_tvalid,
  input  logic        m_axis_status_tready,
  input  header_t     s_axis_offer_tdata,
  input  logic        s_axis_offer_tvalid,
  output logic        s_axis_offer_tready,
  output header_t     m_axis_notification_tdata,
  output logic        m_axis_notification_tuser,
  output logic        m_axis_notification_tvalid,
  input  logic [3:0]  notification_room_i,
  output logic [3:0]  notifications_shown_o,
  input  match_t      probe_i,
  input  logic        probe_valid_i,
  output logic        probe_hit_o,

  // Host and card memory
  output burst_t      m_axis_read0_cmd_tdata,
  output logic        m_axis_read0_cmd_tvalid,
  input  logic        m_axis_read0_cmd_tready,
  input  beat_t       s_axis_read0_tdata,
  input  logic        s_axis_read0_tlast,
  input  logic        s_axis_read0_tuser,
  input  logic        s_axis_read0_tvalid,
  output logic        s_axis_read0_tready,

  output burst_t      m_axis_read1_cmd_tdata,
  output logic        m_axis_read1_cmd_tvalid,
  input  logic        m_axis_read1_cmd_tready,
  input  beat_t       s_axis_read1_tdata,
  input  logic        s_axis_read1_tlast,
  input  logic        s_axis_read1_tuser,
  input  logic        s_axis_read1_tvalid,
  output logic        s_axis_read1_tready,

  output beat_t       m_axis_write0_tdata,
  output keep_t       m_axis_write0_tkeep,
  output logic        m_axis_write0_tlast,
  output burst_t      m_axis_write0_tuser,
  output logic        m_axis_write0_tvalid,
  input  logic        m_axis_write0_tready,
  input  logic        write0_taken_i,
  input  logic        write0_refused_i,
  input  logic        write0_acknowledged_i,

  output beat_t       m_axis_write1_tdata,
  output keep_t       m_axis_write1_tkeep,
  output logic        m_axis_write1_tlast,
  output burst_t      m_axis_write1_tuser,
  output logic        m_axis_write1_tvalid,
  input  logic        m_axis_write1_tready,
  input  logic        write1_taken_i,
  input  logic        write1_refused_i,
  input  logic        write1_acknowledged_i,

  // The network
  output beat_t       m_axis_eth_tx_tdata,
  output keep_t       m_axis_eth_tx_tkeep,
  output logic        m_axis_eth_tx_tlast,
  output tx_user_t    m_axis_eth_tx_tuser,
  output logic        m_axis_eth_tx_tvalid,
  input  logic        m_axis_eth_tx_tready,
  input  word_t       eth_tx_room_i,
  input  beat_t       s_axis_eth_rx_tdata,
  input  burst_t      s_axis_eth_rx_tuser,
  input  logic        s_axis_eth_rx_tvalid,
  output logic        s_axis_eth_rx_tready,

  // The kernel
  input  beat_t       s_axis_krnl_tdata,
  input  logic        s_axis_krnl_tvalid,
  output logic        s_axis_krnl_tready,
  input  beats_t      krnl_beats_i,
  output beat_t       m_axis_krnl_tdata,
  output keep_t       m_axis_krnl_tkeep,
  output logic        m_axis_krnl_tlast,
  output logic [7:0]  m_axis_krnl_tdest,
  output burst_t      m_axis_krnl_tuser,
  output logic        m_axis_krnl_tvalid,
  input  logic        m_axis_krnl_tready,

  // A reduction unit outside
  output beat_t       m_axis_arith_op0_tdata,
  output keep_t       m_axis_arith_op0_tkeep,
  output logic        m_axis_arith_op0_tlast,
  output logic [7:0]  m_axis_arith_op0_tdest,
  output logic        m_axis_arith_op0_tvalid,
  input  logic        m_axis_arith_op0_tready,
  output beat_t       m_axis_arith_op1_tdata,
  output keep_t       m_axis_arith_op1_tkeep,
  output logic        m_axis_arith_op1_tlast,
  output logic [7:0]  m_axis_arith_op1_tdest,
  output logic        m_axis_arith_op1_tvalid,
  input  logic        m_axis_arith_op1_tready,
  input  beat_t       s_axis_arith_res_tdata,
  input  logic        s_axis_arith_res_tvalid,
  output logic        s_axis_arith_res_tready,

  /* verilator lint_off UNUSEDSIGNAL */
  // This design knows this from the length, and needs only one word of some entries.
  input  logic        s_axis_eth_rx_tlast,
  input  entry_t [ReadPorts-1:0]           exchange_words_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output exchange_read_t [ReadPorts-1:0]   exchange_read_o,
  output exchange_write_t [WritePorts-1:0] exchange_write_o,

  output report_t     report_o
);

  // The ports to exchange memory. The decoder has the first six for reading.
  localparam int unsigned ReadsOutbound = 6, ReadsBuffer = 7, ReadsStatus = 8;
  localparam int unsigned Inbound = 0, Outbound = 1, Enqueue = 2, Landing = 3, Release = 4;

  logic clk_i, rst_ni;

  assign clk_i  = ap_clk;
  assign rst_ni = ap_rst_n;

  // Room for these was claimed before they were asked for.
  assign s_axis_read0_tready     = 1'b1;
  assign s_axis_read1_tready     = 1'b1;
  assign s_axis_arith_res_tready = 1'b1;

  struct packed {logic mover, receiver;} active;

  assign report_o.is_active = |active;
  assign report_o.reserved  = '0;

  // ---- Control

  logic     soft_reset, abandon, start, pause, reduces_outside, numbers_writes;
  logic     clear_all, clear_mover;
  buffers_t asked_buffers;
  word_t    sessions, exchange_bytes;

  cclo_control i_control (
    .clk_i, .rst_ni,
    .awaddr_i         (s_axi_control_awaddr),
    .awvalid_i        (s_axi_control_awvalid),
    .awready_o        (s_axi_control_awready),
    .wdata_i          (s_axi_control_wdata),
    .wstrb_i          (s_axi_control_wstrb),
    .wvalid_i         (s_axi_control_wvalid),
    .wready_o         (s_axi_control_wready),
    .bresp_o          (s_axi_control_bresp),
    .bvalid_o         (s_axi_control_bvalid),
    .bready_i         (s_axi_control_bready),
    .araddr_i         (s_axi_control_araddr),
    .arvalid_i        (s_axi_control_arvalid),
    .arready_o        (s_axi_control_arready),
    .rdata_o          (s_axi_control_rdata),
    .rresp_o          (s_axi_control_rresp),
    .rvalid_o         (s_axi_control_rvalid),
    .rready_i         (s_axi_control_rready),
    .soft_reset_o     (soft_reset),
    .abandon_o        (abandon),
    .start_o          (start),
    .pause_o          (pause),
    .buffer_count_o   (asked_buffers),
    .sessions_o       (sessions),
    .exchange_bytes_o (exchange_bytes),
    .reduces_outside_o(reduces_outside),
    .numbers_writes_o (numbers_writes)
  );

  assign clear_all   = !rst_ni || soft_reset;
  assign clear_mover = clear_all || abandon;

  // ---- The mover and the receiver

  logic        looks, found, takes, claims_are_full, claim_valid, releases;
  match_t      wanted;
  rx_message_t found_message;
  claim_t      new_claim, oldest_claim;
  logic        mover_streams, receiver_streams, receiver_holds_kernel;
  logic [7:0]  mover_tdest, receiver_tdest;

  // Both operands share these. In SystemC, an output that copied another would be a cycle late.
  keep_t      arith_tkeep;
  logic [7:0] arith_tdest;
  logic       arith_tlast;

  cclo_mover i_mover (
    .clk_i, .rst_ni,
    .s_axis_move_tdata, .s_axis_move_tvalid, .s_axis_move_tready,
    .m_axis_status_tdata, .m_axis_status_tvalid, .m_axis_status_tready,
    .s_axis_offer_tdata, .s_axis_offer_tvalid, .s_axis_offer_tready,
    .m_axis_read0_cmd_tdata, .m_axis_read0_cmd_tvalid, .m_axis_read0_cmd_tready,
    .s_axis_read0_tdata, .s_axis_read0_tlast, .s_axis_read0_tuser, .s_axis_read0_tvalid,
    .m_axis_read1_cmd_tdata, .m_axis_read1_cmd_tvalid, .m_axis_read1_cmd_tready,
    .s_axis_read1_tdata, .s_axis_read1_tlast, .s_axis_read1_tuser, .s_axis_read1_tvalid,
    .m_axis_write0_tdata, .m_axis_write0_tkeep, .m_axis_write0_tlast, .m_axis_write0_tuser,
    .m_axis_write0_tvalid, .m_axis_write0_tready,
    .write0_taken_i, .write0_refused_i, .write0_acknowledged_i,
    .m_axis_eth_tx_tdata, .m_axis_eth_tx_tkeep, .m_axis_eth_tx_tlast, .m_axis_eth_tx_tuser,
    .m_axis_eth_tx_tvalid, .m_axis_eth_tx_tready, .eth_tx_room_i,
    .s_axis_krnl_tdata, .s_axis_krnl_tvalid, .s_axis_krnl_tready, .krnl_beats_i,
    .clear_i            (clear_mover),
    .sessions_i         (sessions),
    .exchange_bytes_i   (exchange_bytes),
    .reduces_outside_i  (reduces_outside),
    .numbers_writes_i   (numbers_writes),
    .m_kernel_tdest_o   (mover_tdest),
    .m_kernel_tvalid_o  (mover_streams),
    .m_kernel_tready_i  (m_axis_krnl_tready),
    .kernel_is_free_i   (!receiver_holds_kernel),
    .m_arith_tdata_o    ({m_axis_arith_op1_tdata, m_axis_arith_op0_tdata}),
    .m_arith_tkeep_o    (arith_tkeep),
    .m_arith_tdest_o    (arith_tdest),
    .m_arith_tlast_o    (arith_tlast),
    .m_arith_tvalid_o   ({m_axis_arith_op1_tvalid, m_axis_arith_op0_tvalid}),
    .m_arith_tready_i   ({m_axis_arith_op1_tready, m_axis_arith_op0_tready}),
    .s_arith_tdata_i    (s_axis_arith_res_tdata),
    .s_arith_tvalid_i   (s_axis_arith_res_tvalid),
    .wanted_o           (wanted),
    .looks_o            (looks),
    .found_i            (found),
    .message_i          (found_message),
    .takes_o            (takes),
    .claim_o            (new_claim),
    .claims_are_full_i  (claims_are_full),
    .claim_valid_i      (claim_valid),
    .claim_i            (oldest_claim),
    .releases_o         (releases),
    .decoder_read_o     (exchange_read_o[ReadsOutbound-1:0]),
    .decoder_words_i    (exchange_words_i[ReadsOutbound-1:0]),
    .outbound_read_o    (exchange_read_o[ReadsOutbound]),
    .outbound_i         (exchange_words_i[ReadsOutbound][0]),
    .inbound_o          (exchange_write_o[Inbound]),
    .outbound_o         (exchange_write_o[Outbound]),
    .release_o          (exchange_write_o[Release]),
    .decodes_o          (report_o.decodes),
    .addresses_o        (report_o.addresses),
    .is_seeking_o       (report_o.is_seeking),
    .has_moves_o        (report_o.has_moves),
    .has_sends_o        (report_o.has_sends),
    .lacks_kernel_data_o(report_o.lacks_kernel_data),
    .lacks_tx_room_o    (report_o.lacks_tx_room),
    .is_active_o        (active.mover)
  );

  assign m_axis_arith_op0_tkeep = arith_tkeep;
  assign m_axis_arith_op1_tkeep = arith_tkeep;
  assign m_axis_arith_op0_tdest = arith_tdest;
  assign m_axis_arith_op1_tdest = arith_tdest;
  assign m_axis_arith_op0_tlast = arith_tlast;
  assign m_axis_arith_op1_tlast = arith_tlast;

  cclo_receiver i_receiver (
    .clk_i, .rst_ni,
    .s_axis_eth_rx_tuser, .s_axis_eth_rx_tvalid, .s_axis_eth_rx_tready,
    .m_axis_write1_tkeep, .m_axis_write1_tlast, .m_axis_write1_tuser,
    .m_axis_write1_tvalid, .m_axis_write1_tready,
    .write1_taken_i, .write1_refused_i, .write1_acknowledged_i,
    .m_axis_notification_tdata, .m_axis_notification_tuser, .m_axis_notification_tvalid,
    .notification_room_i, .notifications_shown_o,
    .probe_i, .probe_valid_i, .probe_hit_o,
    .clear_i          (clear_all),
    .start_i          (start),
    .pause_i          (pause),
    .buffer_count_i   (asked_buffers),
    .s_rx_header_i    (s_axis_eth_rx_tdata[$bits(header_t)-1:0]),
    .m_kernel_tdest_o (receiver_tdest),
    .m_kernel_tvalid_o(receiver_streams),
    .m_kernel_tready_i(m_axis_krnl_tready),
    .kernel_is_free_i (!mover_streams),
    .holds_kernel_o   (receiver_holds_kernel),
    .wanted_i         (wanted),
    .seek_i           (looks),
    .found_o          (found),
    .message_o        (found_message),
    .take_i           (takes),
    .claim_i          (new_claim),
    .claims_are_full_o(claims_are_full),
    .claim_valid_o    (claim_valid),
    .claim_o          (oldest_claim),
    .release_i        (releases),
    .release_all_i    (abandon),
    .buffer_read_o    (exchange_read_o[ReadsBuffer]),
    .buffer_i         (exchange_words_i[ReadsBuffer]),
    .status_read_o    (exchange_read_o[ReadsStatus]),
    .status_i         (exchange_words_i[ReadsStatus][RxStatus]),
    .status_o         (exchange_write_o[Enqueue]),
    .landing_o        (exchange_write_o[Landing]),
    .is_started_o     (report_o.is_started),
    .adds_o           (report_o.shows_message),
    .lacks_rx_buffer_o(report_o.lacks_rx_buffer),
    .is_active_o      (active.receiver)
  );

  assign m_axis_write1_tdata = s_axis_eth_rx_tdata;

  assign report_o.wanted          = wanted;
  assign report_o.claims_are_full = claims_are_full;
  assign report_o.buffer          = m_axis_write1_tuser.buffer;

  // ---- The kernel's output carries one burst at a time. In a tie the mover goes first.

  assign m_axis_krnl_tvalid = mover_streams || receiver_streams;
  assign m_axis_krnl_tdata  = mover_streams ? m_axis_write0_tdata : m_axis_write1_tdata;
  assign m_axis_krnl_tkeep  = mover_streams ? m_axis_write0_tkeep : m_axis_write1_tkeep;
  assign m_axis_krnl_tlast  = mover_streams ? m_axis_write0_tlast : m_axis_write1_tlast;
  assign m_axis_krnl_tuser  = mover_streams ? m_axis_write0_tuser : m_axis_write1_tuser;
  assign m_axis_krnl_tdest  = mover_streams ? mover_tdest : receiver_tdest;

endmodule
