// Where one operand of the latest move lay, and so where that of the next one does.
module cclo_address_register
  import cclo_pkg::*;
(
  input  logic     clk_i,
  input  logic     clear_i,

  input  logic     load_i,
  input  mode_e    mode_i,
  input  address_t address_i,        // or the stride
  input  word_t    element_bytes_i,
  input  word_t    bytes_i,
  output address_t start_o,          // as it is once this cycle is over

  input  logic     receive_i,        // a receive leaves its rx buffer here
  input  address_t buffer_address_i,
  input  word_t    buffer_bytes_i
);

  address_t start_q;
  word_t    bytes_q;

  always_comb begin
    start_o = start_q;
    if (load_i) begin
      case (mode_i)
        ModeImmediate: start_o = address_i;
        ModeIncrement: start_o = start_q + address_t'(bytes_q);
        ModeStride:    start_o = start_q + address_i * address_t'(element_bytes_i);
        default:       start_o = start_q;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      start_q <= '0;
      bytes_q <= '0;
    end else if (receive_i) begin
      start_q <= buffer_address_i;
      bytes_q <= buffer_bytes_i;
    end else if (load_i && is_in_memory(mode_i)) begin
      start_q <= start_o;
      bytes_q <= bytes_i;
    end
  end

endmodule
