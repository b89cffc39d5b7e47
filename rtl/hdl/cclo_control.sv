// The data plane's registers, on AXI-Lite.
//
//   0x00  identity, the only one that can be read: the version of the ports
//   0x04  command: bit 0 soft reset, bit 1 abandon the moves, and after these, bit 2
//         start the receive path with the number of rx buffers in bits 25-16. With bit 3,
//         no buffer is enqueued in the cycle of the write
//   0x08  how many sessions there are
//   0x0C  bytes of exchange memory
//   0x10  options: bit 0 use the reduction unit outside, bit 1 writes use up sequence numbers
module cclo_control
  import cclo_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,

  input  logic [7:0] awaddr_i,
  input  logic       awvalid_i,
  output logic       awready_o,
  input  word_t      wdata_i,
  input  logic [3:0] wstrb_i,
  input  logic       wvalid_i,
  output logic       wready_o,
  output logic [1:0] bresp_o,
  output logic       bvalid_o,
  input  logic       bready_i,
  input  logic [7:0] araddr_i,
  input  logic       arvalid_i,
  output logic       arready_o,
  output word_t      rdata_o,
  output logic [1:0] rresp_o,
  output logic       rvalid_o,
  input  logic       rready_i,

  output logic       soft_reset_o,
  output logic       abandon_o,
  output logic       start_o,
  output logic       pause_o,
  output buffers_t   buffer_count_o,
  output word_t      sessions_o,
  output word_t      exchange_bytes_o,
  output logic       reduces_outside_o,
  output logic       numbers_writes_o
);

  localparam logic [7:0] Identity = 8'h00;
  localparam logic [7:0] Command = 8'h04;
  localparam logic [7:0] SessionCount = 8'h08;
  localparam logic [7:0] ExchangeBytes = 8'h0C;
  localparam logic [7:0] Options = 8'h10;
  localparam word_t Version = 32'hCC10_0001;
  localparam logic [1:0] Okay = 2'b00;
  localparam logic [1:0] SlaveError = 2'b10;

  logic       writes, is_whole_word, commands;
  logic [1:0] options_q;

  assign writes        = awvalid_i && wvalid_i && (!bvalid_o || bready_i);
  assign is_whole_word = &wstrb_i;
  assign awready_o     = writes;
  assign wready_o      = writes;
  assign arready_o     = !rvalid_o;
  assign rresp_o       = Okay;

  assign commands          = writes && is_whole_word && awaddr_i == Command;
  assign soft_reset_o      = commands && wdata_i[0];
  assign abandon_o         = commands && wdata_i[1];
  assign start_o           = commands && wdata_i[2];
  assign pause_o           = commands && wdata_i[3];
  assign buffer_count_o    = wdata_i[16+:$bits(buffers_t)];
  assign reduces_outside_o = options_q[0];
  assign numbers_writes_o  = options_q[1];

  always_ff @(posedge clk_i) begin
    if (bready_i) bvalid_o <= 1'b0;
    if (writes) begin
      bvalid_o <= 1'b1;
      bresp_o  <= is_whole_word ? Okay : SlaveError;
    end
    if (writes && is_whole_word) begin
      if (awaddr_i == SessionCount) sessions_o <= least(wdata_i, Sessions);
      if (awaddr_i == ExchangeBytes) exchange_bytes_o <= wdata_i;
      if (awaddr_i == Options) options_q <= wdata_i[1:0];
    end
    if (!rst_ni) begin
      bvalid_o         <= 1'b0;
      sessions_o       <= '0;
      exchange_bytes_o <= '0;
      options_q        <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (rready_i) rvalid_o <= 1'b0;
    if (arvalid_i && arready_o) begin
      rvalid_o <= 1'b1;
      rdata_o  <= araddr_i == Identity ? Version : '0;
    end
    if (!rst_ni) rvalid_o <= 1'b0;
  end

endmodule
