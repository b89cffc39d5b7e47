// The beats between two units. The writer claims room for a whole burst before it starts, so it
// needs no tready. A burst shows in the cycle after its last beat, and the reader frees the room of
// what it has taken when it ends a burst of its own.
module cclo_burst_buffer
  import cclo_pkg::*;
#(
  parameter int unsigned Depth = 256
) (
  input  logic   clk_i,
  input  logic   clear_i,

  output beats_t room_o,   // both of these stop at a burst's worth
  output beats_t shown_o,
  input  logic   claim_i,
  input  beats_t claim_beats_i,
  input  logic   free_i,

  input  beat_t  s_tdata_i,
  input  logic   s_tlast_i,
  input  logic   s_tvalid_i,

  output beat_t  m_tdata_o,
  input  logic   m_tready_i
);

  localparam int unsigned IndexBits = $clog2(Depth);

  if (Depth != 1 << IndexBits || Depth < 2 * BurstBeats) begin : gen_bad_depth
    $error("Depth must be a power of two that holds two bursts");
  end

  typedef logic [IndexBits:0] position_t;

  // Each of these follows the one before it round the ring.
  position_t claimed_q, written_q, shown_q, read_q, freed_q;
  position_t read_d;
  beat_t     beats_q[Depth];

  function automatic beats_t at_most_a_burst(position_t beats);
    return beats_t'(least(word_t'(beats), BurstBeats));
  endfunction

  assign room_o    = at_most_a_burst(position_t'(Depth) - (claimed_q - freed_q));
  assign shown_o   = at_most_a_burst(shown_q - read_q);
  assign m_tdata_o = beats_q[read_q[IndexBits-1:0]];
  assign read_d    = read_q + position_t'(m_tready_i);

  always_ff @(posedge clk_i) begin
    if (claim_i) claimed_q <= claimed_q + position_t'(claim_beats_i);
    if (s_tvalid_i) begin
      beats_q[written_q[IndexBits-1:0]] <= s_tdata_i;
      written_q <= written_q + 1;
      if (s_tlast_i) shown_q <= written_q + 1;
    end
    read_q <= read_d;
    if (free_i) freed_q <= read_d;
    if (clear_i) begin
      claimed_q <= '0;
      written_q <= '0;
      shown_q   <= '0;
      read_q    <= '0;
      freed_q   <= '0;
    end
  end

endmodule
