`define IDLE_BITS 1
