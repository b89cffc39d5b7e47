// Writes the facts of each message that has landed into its buffer's entry, and then adds it to the
// table of pending messages.
module cclo_lander
  import cclo_pkg::*;
(
  input  logic            clk_i,
  input  logic            clear_i,

  input  logic            landed_valid_i,
  input  rx_message_t     landed_i,
  output logic            landed_pop_o,

  output exchange_write_t entry_o,
  output logic            adds_o,
  output rx_message_t     added_o,
  output logic            is_active_o
);

  localparam logic [15:0] AllButAddress = 16'b111_1001;

  logic is_busy;

  assign landed_pop_o = landed_valid_i && !is_busy;
  assign is_active_o  = landed_pop_o || is_busy;

  cclo_timer i_timer (
    .clk_i, .clear_i,
    .start_i (landed_pop_o),
    .cycles_i(4'(LandingCycles)),
    .busy_o  (is_busy),
    .ending_o(adds_o)
  );

  always_comb begin
    entry_o                 = '0;
    entry_o.session         = landed_i.key.session;
    entry_o.buffer          = 16'(landed_i.buffer);
    entry_o.mask            = landed_pop_o ? AllButAddress : '0;
    entry_o.offset          = word_t'(rx_entry(landed_i.buffer));
    entry_o.words[RxStatus] = landed_i.failed ? RxError : RxReserved;
    entry_o.words[RxTag]    = landed_i.key.tag;
    entry_o.words[RxLength] = landed_i.bytes;
    entry_o.words[RxSource] = landed_i.key.source;
    entry_o.words[RxNumber] = landed_i.key.number;
  end

  always_ff @(posedge clk_i) begin
    if (landed_pop_o) added_o <= landed_i;
  end

endmodule
