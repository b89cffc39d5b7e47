// Makes idle rx buffers ready to receive. When started, it sweeps the entries once. After that it
// takes buffers in the order of their release.
module cclo_enqueuer
  import cclo_pkg::*;
(
  input  logic            clk_i,
  input  logic            clear_i,

  input  logic            start_i,
  input  logic            pause_i,
  input  buffers_t        buffer_count_i,
  output logic            is_started_o,
  output buffers_t        buffer_count_o,

  input  logic            released_valid_i,
  input  buffer_t         released_i,
  output logic            released_pop_o,

  output logic            enqueued_valid_o,
  output buffer_t         enqueued_o,
  input  logic            enqueued_pop_i,

  output exchange_read_t  status_read_o,
  input  word_t           status_i,
  output exchange_write_t status_o,
  output logic            is_active_o
);

  buffers_t swept_q, known_count;
  buffer_t  buffer, buffer_q;
  logic     sweeps, visits, was_idle_q, is_full, is_busy, is_ending;

  assign sweeps         = swept_q < buffer_count_o;
  assign visits         = (sweeps || released_valid_i) && !is_busy && !is_full && !pause_i;
  assign buffer         = sweeps ? buffer_t'(swept_q) : released_i;
  assign released_pop_o = visits && !sweeps;
  assign status_read_o  = '{enable: visits, offset: rx_entry(buffer)};
  assign status_o = word_write(visits && status_i == RxIdle, rx_entry(buffer), RxEnqueued, buffer);
  assign is_active_o    = visits || is_busy;

  cclo_timer i_timer (
    .clk_i, .clear_i,
    .start_i (visits),
    .cycles_i(4'(EnqueueCycles)),
    .busy_o  (is_busy),
    .ending_o(is_ending)
  );

  cclo_fifo #(.item_t(buffer_t), .Depth(EnqueuedDepth)) i_enqueued (
    .clk_i, .clear_i,
    .push_i (is_ending && was_idle_q),
    .item_i (buffer_q),
    .full_o (is_full),
    .valid_o(enqueued_valid_o),
    .front_o(enqueued_o),
    .pop_i  (enqueued_pop_i)
  );

  // A second start can add buffers, but takes none away. One that comes with a reset follows it.
  assign known_count = clear_i ? '0 : buffer_count_o;

  always_ff @(posedge clk_i) begin
    if (visits) begin
      buffer_q   <= buffer;
      was_idle_q <= status_i == RxIdle;
    end
    swept_q        <= clear_i ? '0 : swept_q + buffers_t'(visits && sweeps);
    is_started_o   <= start_i || (is_started_o && !clear_i);
    buffer_count_o <= start_i && buffer_count_i > known_count ? buffer_count_i : known_count;
  end

endmodule
