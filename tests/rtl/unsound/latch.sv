// scripts/check-rtl must refuse this.
module latch (
  input  logic enable_i,
  input  logic data_i,
  output logic data_o
);
  always_latch begin
    if (enable_i) data_o = data_i;
  end
endmodule
