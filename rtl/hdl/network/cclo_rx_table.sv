// The messages that lie in rx buffers and that no receive has taken. The decoder seeks in it, and
// the firmware asks whether a seek would succeed.
module cclo_rx_table
  import cclo_pkg::*;
(
  input  logic        clk_i,
  input  logic        clear_i,
  input  buffers_t    buffer_count_i,

  input  logic        add_i,
  input  rx_message_t added_i,

  input  logic        seek_i,
  input  match_t      wanted_i,
  output logic        found_o,
  output rx_message_t message_o,  // the oldest that matches
  input  logic        take_i,

  input  logic        probe_i,
  input  match_t      probed_i,
  output logic        hit_o
);

  // A search ends after the last bank of buffers that is in use, which keeps simulation quick. If
  // it could end after any buffer, Yosys would need minutes for the nested conditions.
  localparam int Bank = 16;

  rx_message_t          messages_q[RxBuffers];  // by buffer
  logic [63:0]          serials_q[RxBuffers];
  logic [RxBuffers-1:0] is_pending_q;
  logic [63:0]          added_q;
  buffer_t              oldest;

  // The session must match too, or two cards with the same rank in two communicators are confused.
  function automatic logic fits(match_t sent, match_t wanted);
    return sent.number == wanted.number && sent.source == wanted.source &&
           sent.session == wanted.session && (sent.tag == wanted.tag || sent.tag == TagAny);
  endfunction

  always_comb begin
    found_o = 1'b0;
    oldest  = '0;
    for (int bank = 0; bank < RxBuffers && seek_i && bank < buffer_count_i; bank += Bank) begin
      for (int buffer = bank; buffer < bank + Bank; buffer++) begin
        if (buffer < buffer_count_i && is_pending_q[buffer]) begin
          if (fits(messages_q[buffer].key, wanted_i) &&
              (!found_o || serials_q[buffer] < serials_q[oldest])) begin
            found_o = 1'b1;
            oldest  = buffer_t'(buffer);
          end
        end
      end
    end
  end

  assign message_o = messages_q[oldest];

  always_comb begin
    hit_o = 1'b0;
    for (int bank = 0; bank < RxBuffers && probe_i && bank < buffer_count_i; bank += Bank) begin
      for (int buffer = bank; buffer < bank + Bank; buffer++) begin
        if (buffer < buffer_count_i && is_pending_q[buffer]) begin
          if (fits(messages_q[buffer].key, probed_i)) hit_o = 1'b1;
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (take_i) is_pending_q[oldest] <= 1'b0;
    if (add_i) begin
      messages_q[added_i.buffer]   <= added_i;
      serials_q[added_i.buffer]    <= added_q;
      is_pending_q[added_i.buffer] <= 1'b1;
      added_q                      <= added_q + 1;
    end
    if (clear_i) begin
      is_pending_q <= '0;
      added_q      <= '0;
    end
  end

endmodule
