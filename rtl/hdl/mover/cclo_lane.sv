// Converts and reduces operands, and routes the result.
//
//   op0 or kernel -> convert -+
//                             +-> reduce -> convert -> writer or packetizer
//   op1 -----------> convert -+
//
// It takes a step a cycle: one beat of the job's widest type, and so half a beat of a narrower one.
// A burst is up to 64 steps. A job skips the stages that it does not need, so the next job waits
// until the pipeline is empty.
module cclo_lane
  import cclo_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,
  input  logic         reduces_outside_i,

  input  logic         push_i,
  input  lane_job_t    job_i,

  input  beat_t [1:0]  s_operands_tdata_i,
  output logic [1:0]   s_operands_tready_o,
  input  beats_t [1:0] operands_shown_i,
  output logic [1:0]   operands_free_o,
  input  beat_t        s_kernel_tdata_i,
  input  logic         s_kernel_tvalid_i,
  output logic         s_kernel_tready_o,
  input  beats_t       kernel_shown_i,

  // Index 0 is the writer, and 1 the packetizer.
  input  beats_t [1:0] sinks_room_i,
  output logic [1:0]   sinks_claim_o,
  output beats_t       claim_beats_o,
  output beat_t        m_result_tdata_o,
  output logic         m_result_tlast_o,
  output logic [1:0]   m_result_tvalid_o,

  output beat_t [1:0]  m_arith_tdata_o,
  output keep_t        m_arith_tkeep_o,
  output logic [7:0]   m_arith_tdest_o,
  output logic         m_arith_tlast_o,
  output logic [1:0]   m_arith_tvalid_o,
  input  logic [1:0]   m_arith_tready_i,
  input  beat_t        s_arith_tdata_i,
  input  logic         s_arith_tvalid_i,

  output logic         lacks_kernel_data_o,
  output logic         is_active_o
);

  lane_job_t job;
  logic      has_job, job_ends, unused_full;
  size_t     widest;
  word_t     steps;
  word_t     fetched, offered_q, stored;  // steps, at three points of the pipeline
  logic      reduces, converts_input, converts_output;

  cclo_fifo #(.item_t(lane_job_t), .Depth(CommandDepth)) i_jobs (
    .clk_i, .clear_i, .push_i,
    .item_i (job_i),
    .full_o (unused_full),
    .valid_o(has_job),
    .front_o(job),
    .pop_i  (job_ends)
  );

  function automatic size_t wider(size_t a, size_t b);
    return a > b ? a : b;
  endfunction

  assign widest = wider(wider(job.op0_size, job.op1_size), wider(job.alu_size, job.result_size));
  assign steps = word_t'(((36'(job.count) << widest) + 36'(BeatBytes) - 1) / 36'(BeatBytes));
  assign reduces = job.has_op0 && job.has_op1;
  assign converts_input = job.op0_size != job.alu_size || job.op1_size != job.alu_size;
  assign converts_output = job.result_size != job.alu_size;

  // ---- Fetch

  beat_t [1:0] fetched_data;
  logic [1:0]  pops;
  logic        has_fetched, advances, ends_burst, claims, lacks_op0;

  cclo_lane_fetch i_fetch (
    .clk_i, .clear_i, .claim_beats_o,
    .has_job_i         (has_job),
    .job_ends_i        (job_ends),
    .steps_i           (steps),
    .is_used_i         ({job.has_op1, job.has_op0}),
    .is_narrow_i       ({job.op1_size != widest, job.op0_size != widest}),
    .result_is_narrow_i(job.result_size != widest),
    .s_tdata_i({s_operands_tdata_i[1], job.from_kernel ? s_kernel_tdata_i : s_operands_tdata_i[0]}),
    .s_op0_tvalid_i    (!job.from_kernel || s_kernel_tvalid_i),
    .s_tready_o        (pops),
    .shown_i({operands_shown_i[1], job.from_kernel ? kernel_shown_i : operands_shown_i[0]}),
    .ends_burst_o      (ends_burst),
    .room_i            (sinks_room_i[job.is_sent]),
    .claim_o           (claims),
    .advance_i         (advances),
    .data_o            (fetched_data),
    .valid_o           (has_fetched),
    .lacks_op0_o       (lacks_op0),
    .fetched_o         (fetched)
  );

  assign s_operands_tready_o = {pops[1], pops[0] && !job.from_kernel};
  assign s_kernel_tready_o   = pops[0] && job.from_kernel;
  assign operands_free_o     = ends_burst ? s_operands_tready_o : '0;
  assign sinks_claim_o       = 2'(claims) << job.is_sent;
  assign lacks_kernel_data_o = lacks_op0 && job.from_kernel;

  // ---- Convert, reduce, and convert again

  logic [1:0] input_converted;
  logic       has_operands, reducer_is_ready, has_reduced, has_computed, output_converted;
  beat_t      reduced, computed, converted_output;
  word_t      step_elements, offered_elements;

  for (genvar i = 0; i < 2; i++) begin : gen_inputs
    beat_t converted;

    cclo_converter i_converter (
      .clk_i, .clear_i,
      .advance_i  (advances),
      .from_size_i(i == 0 ? job.op0_size : job.op1_size),
      .to_size_i  (job.alu_size),
      .valid_i    (has_fetched && converts_input),
      .data_i     (fetched_data[i]),
      .valid_o    (input_converted[i]),
      .data_o     (converted)
    );

    assign m_arith_tdata_o[i] = converts_input ? converted : fetched_data[i];
  end

  assign has_operands = converts_input ? &input_converted : has_fetched;
  assign advances     = !(has_operands && reduces) || reducer_is_ready;

  cclo_reduce_port i_reduce (
    .clk_i, .clear_i,
    .outside_i          (reduces_outside_i),
    .alu_id_i           (job.alu_id),
    .op0_i              (m_arith_tdata_o[0]),
    .op1_i              (m_arith_tdata_o[1]),
    .valid_i            (has_operands && reduces),
    .ready_o            (reducer_is_ready),
    .result_o           (reduced),
    .valid_o            (has_reduced),
    .m_operands_tvalid_o(m_arith_tvalid_o),
    .m_operands_tready_i(m_arith_tready_i),
    .s_reduced_tdata_i  (s_arith_tdata_i),
    .s_reduced_tvalid_i (s_arith_tvalid_i)
  );

  assign step_elements    = BeatBytes >> widest;
  assign offered_elements = least(job.count - offered_q * step_elements, step_elements);
  assign m_arith_tkeep_o  = last_keep(16'(offered_elements << job.alu_size));
  assign m_arith_tdest_o  = 8'(job.alu_id);
  assign m_arith_tlast_o  = step_ends_burst(offered_q, steps);

  always_ff @(posedge clk_i) begin
    offered_q <= clear_i || job_ends ? '0 : offered_q + word_t'(has_operands && advances);
  end

  assign has_computed = reduces ? has_reduced : has_operands;
  assign computed     = reduces ? reduced : m_arith_tdata_o[job.has_op1];

  cclo_converter i_output_converter (
    .clk_i, .clear_i,
    .advance_i  (1'b1),
    .from_size_i(job.alu_size),
    .to_size_i  (job.result_size),
    .valid_i    (has_computed && converts_output),
    .data_i     (computed),
    .valid_o    (output_converted),
    .data_o     (converted_output)
  );

  // ---- Store

  logic  stores, fills_beat;
  beat_t result;

  assign stores = converts_output ? output_converted : has_computed;
  assign result = converts_output ? converted_output : computed;

  cclo_lane_store i_store (
    .clk_i, .clear_i,
    .steps_i    (steps),
    .is_narrow_i(job.result_size != widest),
    .data_i     (result),
    .valid_i    (stores),
    .m_tdata_o  (m_result_tdata_o),
    .m_tlast_o  (m_result_tlast_o),
    .m_tvalid_o (fills_beat),
    .stored_o   (stored),
    .job_ends_o (job_ends)
  );

  assign m_result_tvalid_o = 2'(fills_beat) << job.is_sent;
  assign is_active_o       = fetched != stored;

endmodule
