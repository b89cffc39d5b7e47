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

  localparam int unsigned Half = $bits(beat_t) / 2;

  lane_job_t job;
  logic      has_job, job_ends, unused_full;
  size_t     widest;
  word_t     steps;
  word_t     fetched_q, offered_q, stored_q;  // steps, at three points of the pipeline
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

  function automatic logic ends_burst(word_t step, word_t of_steps);
    return (step + 1) % BurstBeats == 0 || step + 1 == of_steps;
  endfunction

  function automatic beats_t beats_of(beats_t burst_steps, logic is_narrow);
    return is_narrow ? (burst_steps + 1) / 2 : burst_steps;
  endfunction

  function automatic beat_t half_of(beat_t beat, logic is_second);
    return {Half'(0), is_second ? beat[Half+:Half] : beat[0+:Half]};
  endfunction

  assign widest = wider(wider(job.op0_size, job.op1_size), wider(job.alu_size, job.result_size));
  assign steps = word_t'(((36'(job.count) << widest) + 36'(BeatBytes) - 1) / 36'(BeatBytes));
  assign reduces = job.has_op0 && job.has_op1;
  assign converts_input = job.op0_size != job.alu_size || job.op1_size != job.alu_size;
  assign converts_output = job.result_size != job.alu_size;

  // ---- Fetch. A burst starts when its operands are all there, and its result has room.

  logic [1:0]  is_narrow, has_data, pops;
  logic        result_is_narrow, is_between_bursts, can_start, advances, fetches, fetch_is_last;
  beats_t      burst_steps;
  beat_t [1:0] sources;
  beat_t       fetched_data_q[2];
  logic        has_fetched_q;

  assign is_narrow         = {job.op1_size != widest, job.op0_size != widest};
  assign result_is_narrow  = job.result_size != widest;
  assign is_between_bursts = fetched_q % BurstBeats == 0;
  assign burst_steps       = beats_t'(least(steps - fetched_q, BurstBeats));
  assign claim_beats_o     = beats_of(burst_steps, result_is_narrow);

  assign has_data[0] = !job.has_op0 || (job.from_kernel ? kernel_shown_i : operands_shown_i[0]) >=
                                       beats_of(burst_steps, is_narrow[0]);
  assign has_data[1] = !job.has_op1 || operands_shown_i[1] >= beats_of(burst_steps, is_narrow[1]);
  assign can_start = &has_data && sinks_room_i[job.is_sent] >= claim_beats_o;
  assign fetches = has_job && fetched_q != steps && advances && (can_start || !is_between_bursts);
  assign fetch_is_last = ends_burst(fetched_q, steps);

  assign pops = fetches ? {job.has_op1, job.has_op0} &
                          (fetched_q[0] || fetch_is_last ? '1 : ~is_narrow) : '0;
  assign s_operands_tready_o = {pops[1], pops[0] && !job.from_kernel};
  assign s_kernel_tready_o   = pops[0] && job.from_kernel;
  assign operands_free_o     = fetch_is_last ? s_operands_tready_o : '0;
  assign sinks_claim_o       = 2'(fetches && is_between_bursts) << job.is_sent;

  assign sources = {s_operands_tdata_i[1], job.from_kernel ? s_kernel_tdata_i : s_operands_tdata_i[0]};

  always_ff @(posedge clk_i) begin
    if (fetches) begin
      for (int i = 0; i < 2; i++) begin
        fetched_data_q[i] <= is_narrow[i] ? half_of(sources[i], fetched_q[0]) : sources[i];
      end
    end
    if (advances) has_fetched_q <= fetches;
    if (clear_i) has_fetched_q <= 1'b0;
  end

  // ---- Convert, reduce, and convert again

  logic [1:0] input_converted;
  logic       has_operands, reducer_is_ready, has_reduced, has_computed, output_converted;
  beat_t      reduced, computed, converted_output;
  word_t      offered_elements;

  for (genvar i = 0; i < 2; i++) begin : gen_inputs
    beat_t converted;

    cclo_converter i_converter (
      .clk_i, .clear_i,
      .advance_i  (advances),
      .from_size_i(i == 0 ? job.op0_size : job.op1_size),
      .to_size_i  (job.alu_size),
      .valid_i    (has_fetched_q && converts_input),
      .data_i     (fetched_data_q[i]),
      .valid_o    (input_converted[i]),
      .data_o     (converted)
    );

    assign m_arith_tdata_o[i] = converts_input ? converted : fetched_data_q[i];
  end

  assign has_operands = converts_input ? &input_converted : has_fetched_q;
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

  assign offered_elements = least(job.count - offered_q * (BeatBytes >> widest), BeatBytes >> widest);
  assign m_arith_tkeep_o  = last_keep(16'(offered_elements << job.alu_size));
  assign m_arith_tdest_o  = 8'(job.alu_id);
  assign m_arith_tlast_o  = ends_burst(offered_q, steps);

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

  // ---- Store. Two steps of a narrow result make a beat.

  logic            stores, fills_beat;
  beat_t           result;
  logic [Half-1:0] first_half_q;

  assign stores     = converts_output ? output_converted : has_computed;
  assign result     = converts_output ? converted_output : computed;
  assign fills_beat = !result_is_narrow || stored_q[0] || m_result_tlast_o;
  assign job_ends   = stores && stored_q + 1 == steps;

  assign m_result_tlast_o  = ends_burst(stored_q, steps);
  assign m_result_tvalid_o = 2'(stores && fills_beat) << job.is_sent;

  always_comb begin
    if (!result_is_narrow) m_result_tdata_o = result;
    else if (stored_q[0]) m_result_tdata_o = {result[Half-1:0], first_half_q};
    else m_result_tdata_o = half_of(result, 1'b0);
  end

  always_ff @(posedge clk_i) begin
    if (fetches) fetched_q <= fetched_q + 1;
    if (has_operands && advances) offered_q <= offered_q + 1;
    if (stores) begin
      stored_q     <= stored_q + 1;
      first_half_q <= result[Half-1:0];
    end
    if (clear_i || job_ends) begin
      fetched_q <= '0;
      offered_q <= '0;
      stored_q  <= '0;
    end
  end

  assign lacks_kernel_data_o =
      has_job && job.from_kernel && fetched_q != steps && is_between_bursts && !has_data[0];
  assign is_active_o = fetches || fetched_q != stored_q;

endmodule
