// The data plane of a card. docs/engines.md describes its ports.
//
//   moves -> decoder -> reader 0 --+          +-> writer ------> memory, kernel
//               |    -> reader 1 --+-> lane --+
//               |         kernel --+          +-> packetizer --> network
//               +----> retirer -> statuses
//
//   network -> depacketizer -> memory, kernel, notifications
//                 ^      +--> lander -> rx table -> decoder -> claims -> enqueuer --+
//                 +-----------------------------------------------------------------+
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
  localparam int unsigned ToWriter = 0, ToPacketizer = 1;

  logic clk_i, rst_ni;

  assign clk_i  = ap_clk;
  assign rst_ni = ap_rst_n;

  // Room for these was claimed before they were asked for.
  assign s_axis_read0_tready     = 1'b1;
  assign s_axis_read1_tready     = 1'b1;
  assign s_axis_arith_res_tready = 1'b1;

  struct packed {
    logic       decoder, lane, writer, packetizer, retirer, depacketizer, enqueuer, lander;
    logic [1:0] readers;
  } active;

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

  // ---- The mover

  logic [StatusSources-1:0]  pushes, statuses_valid, statuses_pop;
  word_t [StatusSources-1:0] statuses;
  read_job_t [1:0]           read_jobs;
  lane_job_t                 lane_job;
  write_job_t                write_job;
  send_job_t                 send_job;
  retire_job_t               retire_job;
  logic                      decodes, pushes_lane, retirer_is_full, reader1_is_full, unused_full;
  logic                      looks, found, takes, claims_are_full, claim_valid, releases;
  match_t                    wanted;
  rx_message_t               found_message;
  claim_t                    new_claim, oldest_claim;

  cclo_decoder i_decoder (
    .clk_i,
    .clear_i          (clear_mover),
    .sessions_i       (sessions),
    .exchange_bytes_i (exchange_bytes),
    .s_move_tdata_i   (s_axis_move_tdata),
    .s_move_tvalid_i  (s_axis_move_tvalid),
    .s_move_tready_o  (s_axis_move_tready),
    .retirer_is_full_i(retirer_is_full),
    .reader1_is_full_i(reader1_is_full),
    .claims_are_full_i(claims_are_full),
    .decodes_o        (decodes),
    .pushes_o         (pushes),
    .pushes_lane_o    (pushes_lane),
    .read_jobs_o      (read_jobs),
    .lane_job_o       (lane_job),
    .write_job_o      (write_job),
    .send_job_o       (send_job),
    .retire_job_o     (retire_job),
    .wanted_o         (wanted),
    .looks_o          (looks),
    .found_i          (found),
    .message_i        (found_message),
    .takes_o          (takes),
    .claim_o          (new_claim),
    .exchange_read_o  (exchange_read_o[ReadsOutbound-1:0]),
    .exchange_words_i (exchange_words_i[ReadsOutbound-1:0]),
    .inbound_o        (exchange_write_o[Inbound]),
    .addresses_o      (report_o.addresses),
    .is_seeking_o     (report_o.is_seeking),
    .is_active_o      (active.decoder)
  );

  assign report_o.decodes         = decodes;
  assign report_o.wanted          = wanted;
  assign report_o.claims_are_full = claims_are_full;

  beat_t [1:0]  operands_tdata;
  logic [1:0]   operands_tready, operands_free;
  beats_t [1:0] operands_shown;

  cclo_reader i_reader0 (
    .clk_i,
    .clear_i           (clear_mover),
    .push_i            (pushes[FromReader0]),
    .job_i             (read_jobs[0]),
    .is_full_o         (unused_full),
    .m_request_tdata_o (m_axis_read0_cmd_tdata),
    .m_request_tvalid_o(m_axis_read0_cmd_tvalid),
    .m_request_tready_i(m_axis_read0_cmd_tready),
    .s_memory_tdata_i  (s_axis_read0_tdata),
    .s_memory_tlast_i  (s_axis_read0_tlast),
    .s_memory_tuser_i  (s_axis_read0_tuser),
    .s_memory_tvalid_i (s_axis_read0_tvalid),
    .m_operand_tdata_o (operands_tdata[0]),
    .m_operand_tready_i(operands_tready[0]),
    .shown_o           (operands_shown[0]),
    .free_i            (operands_free[0]),
    .status_valid_o    (statuses_valid[FromReader0]),
    .status_o          (statuses[FromReader0]),
    .status_pop_i      (statuses_pop[FromReader0]),
    .is_active_o       (active.readers[0])
  );

  cclo_reader i_reader1 (
    .clk_i,
    .clear_i           (clear_mover),
    .push_i            (pushes[FromReader1]),
    .job_i             (read_jobs[1]),
    .is_full_o         (reader1_is_full),
    .m_request_tdata_o (m_axis_read1_cmd_tdata),
    .m_request_tvalid_o(m_axis_read1_cmd_tvalid),
    .m_request_tready_i(m_axis_read1_cmd_tready),
    .s_memory_tdata_i  (s_axis_read1_tdata),
    .s_memory_tlast_i  (s_axis_read1_tlast),
    .s_memory_tuser_i  (s_axis_read1_tuser),
    .s_memory_tvalid_i (s_axis_read1_tvalid),
    .m_operand_tdata_o (operands_tdata[1]),
    .m_operand_tready_i(operands_tready[1]),
    .shown_o           (operands_shown[1]),
    .free_i            (operands_free[1]),
    .status_valid_o    (statuses_valid[FromReader1]),
    .status_o          (statuses[FromReader1]),
    .status_pop_i      (statuses_pop[FromReader1]),
    .is_active_o       (active.readers[1])
  );

  beats_t [1:0] sinks_room;
  logic [1:0]   sinks_claim, result_tvalid;
  beats_t       claim_beats;
  beat_t        result_tdata;
  logic         result_tlast;

  // Both operands share these. In SystemC, an output that copied another would be a cycle late.
  keep_t      arith_tkeep;
  logic [7:0] arith_tdest;
  logic       arith_tlast;

  cclo_lane i_lane (
    .clk_i,
    .clear_i            (clear_mover),
    .reduces_outside_i  (reduces_outside),
    .push_i             (pushes_lane),
    .job_i              (lane_job),
    .s_operands_tdata_i (operands_tdata),
    .s_operands_tready_o(operands_tready),
    .operands_shown_i   (operands_shown),
    .operands_free_o    (operands_free),
    .s_kernel_tdata_i   (s_axis_krnl_tdata),
    .s_kernel_tvalid_i  (s_axis_krnl_tvalid),
    .s_kernel_tready_o  (s_axis_krnl_tready),
    .kernel_shown_i     (krnl_beats_i),
    .sinks_room_i       (sinks_room),
    .sinks_claim_o      (sinks_claim),
    .claim_beats_o      (claim_beats),
    .m_result_tdata_o   (result_tdata),
    .m_result_tlast_o   (result_tlast),
    .m_result_tvalid_o  (result_tvalid),
    .m_arith_tdata_o    ({m_axis_arith_op1_tdata, m_axis_arith_op0_tdata}),
    .m_arith_tkeep_o    (arith_tkeep),
    .m_arith_tdest_o    (arith_tdest),
    .m_arith_tlast_o    (arith_tlast),
    .m_arith_tvalid_o   ({m_axis_arith_op1_tvalid, m_axis_arith_op0_tvalid}),
    .m_arith_tready_i   ({m_axis_arith_op1_tready, m_axis_arith_op0_tready}),
    .s_arith_tdata_i    (s_axis_arith_res_tdata),
    .s_arith_tvalid_i   (s_axis_arith_res_tvalid),
    .lacks_kernel_data_o(report_o.lacks_kernel_data),
    .is_active_o        (active.lane)
  );

  assign m_axis_arith_op0_tkeep = arith_tkeep;
  assign m_axis_arith_op1_tkeep = arith_tkeep;
  assign m_axis_arith_op0_tdest = arith_tdest;
  assign m_axis_arith_op1_tdest = arith_tdest;
  assign m_axis_arith_op0_tlast = arith_tlast;
  assign m_axis_arith_op1_tlast = arith_tlast;

  logic       writer_streams, depacketizer_streams, depacketizer_holds_kernel;
  logic [7:0] writer_tdest, depacketizer_tdest;

  cclo_writer i_writer (
    .clk_i, .rst_ni,
    .clear_i          (clear_mover),
    .push_i           (pushes[FromWriter]),
    .job_i            (write_job),
    .room_o           (sinks_room[ToWriter]),
    .claim_i          (sinks_claim[ToWriter]),
    .claim_beats_i    (claim_beats),
    .s_result_tdata_i (result_tdata),
    .s_result_tlast_i (result_tlast),
    .s_result_tvalid_i(result_tvalid[ToWriter]),
    .m_tdata_o        (m_axis_write0_tdata),
    .m_tkeep_o        (m_axis_write0_tkeep),
    .m_tlast_o        (m_axis_write0_tlast),
    .m_tuser_o        (m_axis_write0_tuser),
    .m_tdest_o        (writer_tdest),
    .m_memory_tvalid_o(m_axis_write0_tvalid),
    .m_memory_tready_i(m_axis_write0_tready),
    .m_kernel_tvalid_o(writer_streams),
    .m_kernel_tready_i(m_axis_krnl_tready),
    .kernel_is_free_i (!depacketizer_holds_kernel),
    .taken_i          (write0_taken_i),
    .refused_i        (write0_refused_i),
    .acknowledged_i   (write0_acknowledged_i),
    .status_valid_o   (statuses_valid[FromWriter]),
    .status_o         (statuses[FromWriter]),
    .status_pop_i     (statuses_pop[FromWriter]),
    .is_active_o      (active.writer)
  );

  cclo_packetizer i_packetizer (
    .clk_i,
    .clear_i          (clear_mover),
    .numbers_writes_i (numbers_writes),
    .push_i           (pushes[FromPacketizer]),
    .job_i            (send_job),
    .s_offer_tdata_i  (s_axis_offer_tdata),
    .s_offer_tvalid_i (s_axis_offer_tvalid),
    .s_offer_tready_o (s_axis_offer_tready),
    .room_o           (sinks_room[ToPacketizer]),
    .claim_i          (sinks_claim[ToPacketizer]),
    .claim_beats_i    (claim_beats),
    .s_result_tdata_i (result_tdata),
    .s_result_tlast_i (result_tlast),
    .s_result_tvalid_i(result_tvalid[ToPacketizer]),
    .tx_room_i        (eth_tx_room_i),
    .m_tx_tdata_o     (m_axis_eth_tx_tdata),
    .m_tx_tkeep_o     (m_axis_eth_tx_tkeep),
    .m_tx_tlast_o     (m_axis_eth_tx_tlast),
    .m_tx_tuser_o     (m_axis_eth_tx_tuser),
    .m_tx_tvalid_o    (m_axis_eth_tx_tvalid),
    .m_tx_tready_i    (m_axis_eth_tx_tready),
    .outbound_read_o  (exchange_read_o[ReadsOutbound]),
    .outbound_i       (exchange_words_i[ReadsOutbound][0]),
    .outbound_o       (exchange_write_o[Outbound]),
    .status_valid_o   (statuses_valid[FromPacketizer]),
    .status_pop_i     (statuses_pop[FromPacketizer]),
    .has_job_o        (report_o.has_sends),
    .lacks_tx_room_o  (report_o.lacks_tx_room),
    .is_active_o      (active.packetizer)
  );

  assign statuses[FromPacketizer] = '0;

  cclo_retirer i_retirer (
    .clk_i,
    .clear_i          (clear_mover),
    .push_i           (decodes),
    .job_i            (retire_job),
    .is_full_o        (retirer_is_full),
    .statuses_valid_i (statuses_valid),
    .statuses_i       (statuses),
    .statuses_pop_o   (statuses_pop),
    .claim_valid_i    (claim_valid),
    .claim_i          (oldest_claim),
    .releases_o       (releases),
    .release_o        (exchange_write_o[Release]),
    .m_status_tdata_o (m_axis_status_tdata),
    .m_status_tvalid_o(m_axis_status_tvalid),
    .m_status_tready_i(m_axis_status_tready),
    .has_job_o        (report_o.has_moves),
    .is_active_o      (active.retirer)
  );

  // ---- The receive path

  logic        is_started, enqueued_valid, enqueued_pop, released_valid, released_pop;
  logic        landed_valid, landed_pop, adds;
  buffer_t     enqueued, released;
  buffers_t    buffer_count;
  rx_message_t landed, added;

  cclo_depacketizer i_depacketizer (
    .clk_i, .rst_ni, .notification_room_i, .notifications_shown_o,
    .clear_i                (clear_all),
    .is_started_i           (is_started),
    .s_rx_header_i          (s_axis_eth_rx_tdata[$bits(header_t)-1:0]),
    .s_rx_tuser_i           (s_axis_eth_rx_tuser),
    .s_rx_tvalid_i          (s_axis_eth_rx_tvalid),
    .s_rx_tready_o          (s_axis_eth_rx_tready),
    .buffer_read_o          (exchange_read_o[ReadsBuffer]),
    .buffer_i               (exchange_words_i[ReadsBuffer]),
    .enqueued_valid_i       (enqueued_valid),
    .enqueued_i             (enqueued),
    .enqueued_pop_o         (enqueued_pop),
    .m_tkeep_o              (m_axis_write1_tkeep),
    .m_tlast_o              (m_axis_write1_tlast),
    .m_tuser_o              (m_axis_write1_tuser),
    .m_tdest_o              (depacketizer_tdest),
    .m_memory_tvalid_o      (m_axis_write1_tvalid),
    .m_memory_tready_i      (m_axis_write1_tready),
    .m_kernel_tvalid_o      (depacketizer_streams),
    .m_kernel_tready_i      (m_axis_krnl_tready),
    .kernel_is_free_i       (!writer_streams),
    .holds_kernel_o         (depacketizer_holds_kernel),
    .taken_i                (write1_taken_i),
    .refused_i              (write1_refused_i),
    .acknowledged_i         (write1_acknowledged_i),
    .landed_valid_o         (landed_valid),
    .landed_o               (landed),
    .landed_pop_i           (landed_pop),
    .m_notification_tdata_o (m_axis_notification_tdata),
    .m_notification_tuser_o (m_axis_notification_tuser),
    .m_notification_tvalid_o(m_axis_notification_tvalid),
    .lacks_rx_buffer_o      (report_o.lacks_rx_buffer),
    .is_active_o            (active.depacketizer)
  );

  assign m_axis_write1_tdata = s_axis_eth_rx_tdata;

  cclo_lander i_lander (
    .clk_i,
    .clear_i       (clear_all),
    .landed_valid_i(landed_valid),
    .landed_i      (landed),
    .landed_pop_o  (landed_pop),
    .entry_o       (exchange_write_o[Landing]),
    .adds_o        (adds),
    .added_o       (added),
    .is_active_o   (active.lander)
  );

  cclo_rx_table i_rx_table (
    .clk_i,
    .clear_i       (clear_all),
    .buffer_count_i(buffer_count),
    .add_i         (adds),
    .added_i       (added),
    .seek_i        (looks),
    .wanted_i      (wanted),
    .found_o       (found),
    .message_o     (found_message),
    .take_i        (takes),
    .probe_i       (probe_valid_i),
    .probed_i      (probe_i),
    .hit_o         (probe_hit_o)
  );

  cclo_claims i_claims (
    .clk_i,
    .clear_i         (clear_all),
    .push_i          (takes),
    .claim_i         (new_claim),
    .is_full_o       (claims_are_full),
    .claim_valid_o   (claim_valid),
    .claim_o         (oldest_claim),
    .release_i       (releases),
    .release_all_i   (abandon),
    .released_valid_o(released_valid),
    .released_o      (released),
    .released_pop_i  (released_pop)
  );

  cclo_enqueuer i_enqueuer (
    .clk_i,
    .clear_i         (clear_all),
    .start_i         (start),
    .pause_i         (pause),
    .buffer_count_i  (asked_buffers),
    .is_started_o    (is_started),
    .buffer_count_o  (buffer_count),
    .released_valid_i(released_valid),
    .released_i      (released),
    .released_pop_o  (released_pop),
    .enqueued_valid_o(enqueued_valid),
    .enqueued_o      (enqueued),
    .enqueued_pop_i  (enqueued_pop),
    .status_read_o   (exchange_read_o[ReadsStatus]),
    .status_i        (exchange_words_i[ReadsStatus][RxStatus]),
    .status_o        (exchange_write_o[Enqueue]),
    .is_active_o     (active.enqueuer)
  );

  assign report_o.is_started    = is_started;
  assign report_o.shows_message = adds;
  assign report_o.buffer        = m_axis_write1_tuser.buffer;

  // ---- The kernel's output carries one burst at a time. In a tie the writer goes first.

  assign m_axis_krnl_tvalid = writer_streams || depacketizer_streams;
  assign m_axis_krnl_tdata  = writer_streams ? m_axis_write0_tdata : m_axis_write1_tdata;
  assign m_axis_krnl_tkeep  = writer_streams ? m_axis_write0_tkeep : m_axis_write1_tkeep;
  assign m_axis_krnl_tlast  = writer_streams ? m_axis_write0_tlast : m_axis_write1_tlast;
  assign m_axis_krnl_tuser  = writer_streams ? m_axis_write0_tuser : m_axis_write1_tuser;
  assign m_axis_krnl_tdest  = writer_streams ? writer_tdest : depacketizer_tdest;

endmodule
