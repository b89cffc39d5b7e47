// scripts/check-rtl must refuse this.
module loop (
  input  logic data_i,
  output logic data_o
);
  assign data_o = data_i ^ data_o;
endmodule
