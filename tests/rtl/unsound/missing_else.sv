// scripts/check-rtl must refuse this. Yosys shows a latch in always_comb as a logic loop.
module missing_else (
  input  logic enable_i,
  input  logic data_i,
  output logic data_o
);
  always_comb begin
    if (enable_i) data_o = data_i;
  end
endmodule
