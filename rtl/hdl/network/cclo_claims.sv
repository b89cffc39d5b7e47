// The rx buffers that receives have taken, in that order. Each is first claimed, then released when
// its move ends, and then goes back to be enqueued.
module cclo_claims
  import cclo_pkg::*;
(
  input  logic    clk_i,
  input  logic    clear_i,

  input  logic    push_i,
  input  claim_t  claim_i,
  output logic    is_full_o,

  output logic    claim_valid_o,
  output claim_t  claim_o,
  input  logic    release_i,
  input  logic    release_all_i,

  output logic    released_valid_o,
  output buffer_t released_o,
  input  logic    released_pop_i
);

  claim_t   claims_q[RxBuffers];
  buffers_t claimed_q, claimed_d, released_q, returned_q;

  assign claimed_d        = claimed_q + buffers_t'(push_i);
  assign is_full_o        = claimed_q - released_q == buffers_t'(BuffersPerMove);
  assign claim_valid_o    = claimed_q != released_q;
  assign claim_o          = claims_q[buffer_t'(released_q)];
  assign released_valid_o = released_q != returned_q;
  assign released_o       = claims_q[buffer_t'(returned_q)].buffer;

  always_ff @(posedge clk_i) begin
    if (push_i) claims_q[buffer_t'(claimed_q)] <= claim_i;
    claimed_q  <= claimed_d;
    released_q <= release_all_i ? claimed_d : released_q + buffers_t'(release_i);
    returned_q <= returned_q + buffers_t'(released_pop_i);
    if (clear_i) begin
      claimed_q  <= '0;
      released_q <= '0;
      returned_q <= '0;
    end
  end

endmodule
