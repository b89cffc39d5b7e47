// scripts/check-rtl must refuse this.
module two_drivers (
  input  logic [1:0] data_i,
  output wire        data_o
);
  assign data_o = &data_i;
  assign data_o = ^data_i;
endmodule
