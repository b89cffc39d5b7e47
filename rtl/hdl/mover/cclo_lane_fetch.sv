// The start of the lane. A burst starts when its operands are all there and its result has room,
// and then takes a step a cycle. Two steps use up a beat of a narrow operand.
module cclo_lane_fetch
  import cclo_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,

  input  logic         has_job_i,
  input  logic         job_ends_i,
  input  word_t        steps_i,
  input  logic [1:0]   is_used_i,           // these are for op0 and op1
  input  logic [1:0]   is_narrow_i,
  input  logic         result_is_narrow_i,

  input  beat_t [1:0]  s_tdata_i,
  input  logic         s_op0_tvalid_i,      // only a kernel may pause within a burst
  output logic [1:0]   s_tready_o,
  input  beats_t [1:0] shown_i,
  output logic         ends_burst_o,

  input  beats_t       room_i,
  output logic         claim_o,
  output beats_t       claim_beats_o,

  input  logic         advance_i,
  output beat_t [1:0]  data_o,
  output logic         valid_o,

  output logic         lacks_op0_o,
  output word_t        fetched_o            // steps, with that of this cycle
);

  word_t      fetched_q;
  beats_t     burst_steps;
  logic [1:0] has_data;
  logic       has_more, is_between_bursts, can_start, fetches;

  function automatic beats_t beats_of(beats_t steps, logic is_narrow);
    return is_narrow ? (steps + 1) / 2 : steps;
  endfunction

  assign has_more          = has_job_i && fetched_q != steps_i;
  assign is_between_bursts = fetched_q % BurstBeats == 0;
  assign burst_steps       = beats_t'(least(steps_i - fetched_q, BurstBeats));
  assign claim_beats_o     = beats_of(burst_steps, result_is_narrow_i);
  assign can_start         = &has_data && room_i >= claim_beats_o;
  assign fetches           = has_more && advance_i && s_op0_tvalid_i &&
                             (can_start || !is_between_bursts);
  assign claim_o           = fetches && is_between_bursts;
  assign ends_burst_o      = step_ends_burst(fetched_q, steps_i);
  assign lacks_op0_o       = has_more && is_between_bursts && !has_data[0];
  assign fetched_o         = fetched_q + word_t'(fetches);

  for (genvar i = 0; i < 2; i++) begin : gen_operands
    beat_t data_q;
    logic  empties_beat;

    assign has_data[i]   = !is_used_i[i] || shown_i[i] >= beats_of(burst_steps, is_narrow_i[i]);
    assign empties_beat  = !is_narrow_i[i] || fetched_q[0] || ends_burst_o;
    assign s_tready_o[i] = fetches && is_used_i[i] && empties_beat;
    assign data_o[i]     = data_q;

    always_ff @(posedge clk_i) begin
      if (fetches && !is_narrow_i[i]) data_q <= s_tdata_i[i];
      else if (fetches) data_q <= beat_t'(s_tdata_i[i][fetched_q[0]*HalfBits+:HalfBits]);
    end
  end

  always_ff @(posedge clk_i) begin
    valid_o   <= !clear_i && (advance_i ? fetches : valid_o);
    fetched_q <= clear_i || job_ends_i ? '0 : fetched_o;
  end

endmodule
