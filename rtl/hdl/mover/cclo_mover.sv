// The DMA mover: carries out the firmware's moves. Ports without _i or _o are the data plane's own.
//
//   moves -> decoder -> reader 0 --+          +-> writer ------> memory, kernel
//               |    -> reader 1 --+-> lane --+
//               |         kernel --+          +-> packetizer --> network
//               +----> retirer -> statuses
module cclo_mover
  import cclo_pkg::*;
(
  input  logic                 clk_i,
  input  logic                 rst_ni,
  input  logic                 clear_i,
  input  word_t                sessions_i,
  input  word_t                exchange_bytes_i,
  input  logic                 reduces_outside_i,
  input  logic                 numbers_writes_i,

  input  move_t                s_axis_move_tdata,
  input  logic                 s_axis_move_tvalid,
  output logic                 s_axis_move_tready,
  output word_t                m_axis_status_tdata,
  output logic                 m_axis_status_tvalid,
  input  logic                 m_axis_status_tready,
  input  header_t              s_axis_offer_tdata,
  input  logic                 s_axis_offer_tvalid,
  output logic                 s_axis_offer_tready,

  output burst_t               m_axis_read0_cmd_tdata,
  output logic                 m_axis_read0_cmd_tvalid,
  input  logic                 m_axis_read0_cmd_tready,
  input  beat_t                s_axis_read0_tdata,
  input  logic                 s_axis_read0_tlast,
  input  logic                 s_axis_read0_tuser,
  input  logic                 s_axis_read0_tvalid,

  output burst_t               m_axis_read1_cmd_tdata,
  output logic                 m_axis_read1_cmd_tvalid,
  input  logic                 m_axis_read1_cmd_tready,
  input  beat_t                s_axis_read1_tdata,
  input  logic                 s_axis_read1_tlast,
  input  logic                 s_axis_read1_tuser,
  input  logic                 s_axis_read1_tvalid,

  output beat_t                m_axis_write0_tdata,
  output keep_t                m_axis_write0_tkeep,
  output logic                 m_axis_write0_tlast,
  output burst_t               m_axis_write0_tuser,
  output logic                 m_axis_write0_tvalid,
  input  logic                 m_axis_write0_tready,
  input  logic                 write0_taken_i,
  input  logic                 write0_refused_i,
  input  logic                 write0_acknowledged_i,

  output beat_t                m_axis_eth_tx_tdata,
  output keep_t                m_axis_eth_tx_tkeep,
  output logic                 m_axis_eth_tx_tlast,
  output tx_user_t             m_axis_eth_tx_tuser,
  output logic                 m_axis_eth_tx_tvalid,
  input  logic                 m_axis_eth_tx_tready,
  input  word_t                eth_tx_room_i,

  input  beat_t                s_axis_krnl_tdata,
  input  logic                 s_axis_krnl_tvalid,
  output logic                 s_axis_krnl_tready,
  input  beats_t               krnl_beats_i,

  // A burst for the kernel is that of write0, with this handshake.
  output logic [7:0]           m_kernel_tdest_o,
  output logic                 m_kernel_tvalid_o,
  input  logic                 m_kernel_tready_i,
  input  logic                 kernel_is_free_i,

  output beat_t [1:0]          m_arith_tdata_o,
  output keep_t                m_arith_tkeep_o,
  output logic [7:0]           m_arith_tdest_o,
  output logic                 m_arith_tlast_o,
  output logic [1:0]           m_arith_tvalid_o,
  input  logic [1:0]           m_arith_tready_i,
  input  beat_t                s_arith_tdata_i,
  input  logic                 s_arith_tvalid_i,

  // The receiver: a move seeks a message, claims its buffer, and releases that when it retires.
  output match_t               wanted_o,
  output logic                 looks_o,
  input  logic                 found_i,
  input  rx_message_t          message_i,
  output logic                 takes_o,
  output claim_t               claim_o,
  input  logic                 claims_are_full_i,
  input  logic                 claim_valid_i,
  input  claim_t               claim_i,
  output logic                 releases_o,

  // Exchange memory
  output exchange_read_t [5:0] decoder_read_o,
  input  entry_t [5:0]         decoder_words_i,
  output exchange_read_t       outbound_read_o,
  input  word_t                outbound_i,
  output exchange_write_t      inbound_o,
  output exchange_write_t      outbound_o,
  output exchange_write_t      release_o,

  // For the report
  output logic                 decodes_o,
  output address_t [2:0]       addresses_o,
  output logic                 is_seeking_o,
  output logic                 has_moves_o,
  output logic                 has_sends_o,
  output logic                 lacks_kernel_data_o,
  output logic                 lacks_tx_room_o,
  output logic                 is_active_o
);

  localparam int unsigned ToWriter = 0, ToPacketizer = 1;

  struct packed {
    logic       decoder, lane, writer, packetizer, retirer;
    logic [1:0] readers;
  } active;

  assign is_active_o = |active;

  logic [StatusSources-1:0]  pushes, statuses_valid, statuses_pop;
  word_t [StatusSources-1:0] statuses;
  read_job_t [1:0]           read_jobs;
  lane_job_t                 lane_job;
  write_job_t                write_job;
  send_job_t                 send_job;
  retire_job_t               retire_job;
  logic                      pushes_lane, retirer_is_full, reader1_is_full, unused_full;

  cclo_decoder i_decoder (
    .clk_i, .clear_i, .sessions_i, .exchange_bytes_i, .claims_are_full_i, .decodes_o, .wanted_o,
    .looks_o, .found_i, .message_i, .takes_o, .claim_o, .inbound_o, .addresses_o, .is_seeking_o,
    .s_move_tdata_i   (s_axis_move_tdata),
    .s_move_tvalid_i  (s_axis_move_tvalid),
    .s_move_tready_o  (s_axis_move_tready),
    .retirer_is_full_i(retirer_is_full),
    .reader1_is_full_i(reader1_is_full),
    .pushes_o         (pushes),
    .pushes_lane_o    (pushes_lane),
    .read_jobs_o      (read_jobs),
    .lane_job_o       (lane_job),
    .write_job_o      (write_job),
    .send_job_o       (send_job),
    .retire_job_o     (retire_job),
    .exchange_read_o  (decoder_read_o),
    .exchange_words_i (decoder_words_i),
    .is_active_o      (active.decoder)
  );

  beat_t [1:0]  operands_tdata;
  logic [1:0]   operands_tready, operands_free;
  beats_t [1:0] operands_shown;

  cclo_reader i_reader0 (
    .clk_i, .clear_i,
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
    .clk_i, .clear_i,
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

  cclo_lane i_lane (
    .clk_i, .clear_i, .reduces_outside_i, .m_arith_tdata_o, .m_arith_tkeep_o, .m_arith_tdest_o,
    .m_arith_tlast_o, .m_arith_tvalid_o, .m_arith_tready_i, .s_arith_tdata_i, .s_arith_tvalid_i,
    .lacks_kernel_data_o,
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
    .is_active_o        (active.lane)
  );

  cclo_writer i_writer (
    .clk_i, .rst_ni, .clear_i, .m_kernel_tvalid_o, .m_kernel_tready_i, .kernel_is_free_i,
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
    .m_tdest_o        (m_kernel_tdest_o),
    .m_memory_tvalid_o(m_axis_write0_tvalid),
    .m_memory_tready_i(m_axis_write0_tready),
    .taken_i          (write0_taken_i),
    .refused_i        (write0_refused_i),
    .acknowledged_i   (write0_acknowledged_i),
    .status_valid_o   (statuses_valid[FromWriter]),
    .status_o         (statuses[FromWriter]),
    .status_pop_i     (statuses_pop[FromWriter]),
    .is_active_o      (active.writer)
  );

  cclo_packetizer i_packetizer (
    .clk_i, .clear_i, .numbers_writes_i, .outbound_read_o, .outbound_i, .outbound_o,
    .lacks_tx_room_o,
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
    .status_valid_o   (statuses_valid[FromPacketizer]),
    .status_pop_i     (statuses_pop[FromPacketizer]),
    .has_job_o        (has_sends_o),
    .is_active_o      (active.packetizer)
  );

  assign statuses[FromPacketizer] = '0;

  cclo_retirer i_retirer (
    .clk_i, .clear_i, .claim_valid_i, .claim_i, .releases_o, .release_o,
    .push_i           (decodes_o),
    .job_i            (retire_job),
    .is_full_o        (retirer_is_full),
    .statuses_valid_i (statuses_valid),
    .statuses_i       (statuses),
    .statuses_pop_o   (statuses_pop),
    .m_status_tdata_o (m_axis_status_tdata),
    .m_status_tvalid_o(m_axis_status_tvalid),
    .m_status_tready_i(m_axis_status_tready),
    .has_job_o        (has_moves_o),
    .is_active_o      (active.retirer)
  );

endmodule
