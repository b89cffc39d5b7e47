// A kernel that adds a constant to int32 data, and passes it round the ring of ranks.
//
// The stream id says how many hops are left. What comes in with id N > 0, the kernel puts on the
// next rank's stream N - 1, with a call of its own. What comes in with id 0, it leaves on its
// card's input stream, which is one FIFO: the host must copy it out before more is relayed.
//
// So that there is something to see without a host program, each kernel also greets the next one
// with a single beat when its card has been set up:
//
//   cclosim run nop --ranks 4 --plugin relay.so
module relay #(
  parameter int Addend = 1
) (
  input  logic         ap_clk,
  input  logic         ap_rst_n,
  output logic         ap_idle,

  // What a host would pass as arguments.
  input  logic         cclo_configured,
  input  logic [31:0]  cclo_rank,
  input  logic [31:0]  cclo_ranks,
  input  logic [31:0]  cclo_comm,
  input  logic [31:0]  cclo_arith,

  // The other ports have the names of the card's ports that they are wired to.
  input  logic [511:0] m_axis_krnl_tdata,
  input  logic [63:0]  m_axis_krnl_tkeep,
  input  logic [7:0]   m_axis_krnl_tdest,
  input  logic         m_axis_krnl_tlast,
  input  logic         m_axis_krnl_tvalid,
  output logic         m_axis_krnl_tready,

  output logic [511:0] s_axis_krnl_tdata,
  output logic [63:0]  s_axis_krnl_tkeep,
  output logic [7:0]   s_axis_krnl_tdest,
  output logic         s_axis_krnl_tlast,
  output logic         s_axis_krnl_tvalid,
  input  logic         s_axis_krnl_tready,

  output logic [31:0]  s_axis_call_req_tdata,
  output logic         s_axis_call_req_tlast,
  output logic         s_axis_call_req_tvalid,
  input  logic         s_axis_call_req_tready,

  input  logic [31:0]  m_axis_call_ack_tdata,
  input  logic         m_axis_call_ack_tlast,
  input  logic         m_axis_call_ack_tvalid,
  output logic         m_axis_call_ack_tready
);
  localparam int Lanes = 16;
  localparam logic [7:0] GreetingId = 246;

  typedef enum logic [2:0] {Off, Greet, Stream, Call, Await} state_e;

  state_e      state_q;
  logic [31:0] count_q;  // of the elements that the call is to put
  logic [7:0]  stream_q; // where to
  logic [3:0]  word_q;   // of the call

  assign ap_idle = state_q == (cclo_configured ? Stream : Off);

  // Data flows straight through. A greeting ends here.
  logic greets, is_greeted, takes_beat;

  assign greets     = state_q == Greet;
  assign is_greeted = m_axis_krnl_tdest == GreetingId;
  assign takes_beat = m_axis_krnl_tvalid && m_axis_krnl_tready && !is_greeted;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lanes
    assign s_axis_krnl_tdata[32*lane +: 32] =
        greets ? cclo_rank : m_axis_krnl_tdata[32*lane +: 32] + Addend;
  end

  assign s_axis_krnl_tvalid = greets || (state_q == Stream && m_axis_krnl_tvalid && !is_greeted);
  assign m_axis_krnl_tready = state_q == Stream && (s_axis_krnl_tready || is_greeted);

  // The card goes by a call's count, and ignores these three.
  assign s_axis_krnl_tkeep = '1;
  assign s_axis_krnl_tdest = '0;
  assign s_axis_krnl_tlast = 1'b1;

  // A stream_put is a send with both stream flags, and the stream id as its tag.
  always_comb begin
    case (word_q)
      0: s_axis_call_req_tdata = 3;                             // send
      1: s_axis_call_req_tdata = count_q;
      2: s_axis_call_req_tdata = cclo_comm;
      3: s_axis_call_req_tdata = (cclo_rank + 1) % cclo_ranks;  // the peer
      5: s_axis_call_req_tdata = 32'(stream_q);                 // the tag
      6: s_axis_call_req_tdata = cclo_arith;                    // only the element size matters
      8: s_axis_call_req_tdata = 3;                             // from a stream, to a stream
      default: s_axis_call_req_tdata = 0;
    endcase
  end

  assign s_axis_call_req_tvalid = state_q == Call;
  assign s_axis_call_req_tlast  = word_q == 14;
  assign m_axis_call_ack_tready = 1'b1;

  // The acknowledge carries the return code. cclosim reports a call that fails.
  logic unused;
  assign unused = ^{m_axis_call_ack_tdata, m_axis_call_ack_tlast};

  always_ff @(posedge ap_clk) begin
    if (!ap_rst_n) begin
      state_q <= Off;
      word_q  <= '0;
    end else begin
      case (state_q)
        Off: if (cclo_configured) state_q <= Greet;
        Greet: if (s_axis_krnl_tready) begin
          count_q  <= Lanes;
          stream_q <= GreetingId;
          state_q  <= Call;
        end
        Stream: if (!cclo_configured) begin
          state_q <= Off;
        end else if (takes_beat && m_axis_krnl_tdest != 0) begin
          count_q  <= count_q + $countones(m_axis_krnl_tkeep) / 4;
          stream_q <= m_axis_krnl_tdest - 1;
          if (m_axis_krnl_tlast) state_q <= Call;
        end
        Call: if (s_axis_call_req_tready) begin
          word_q <= s_axis_call_req_tlast ? '0 : word_q + 1;
          if (s_axis_call_req_tlast) state_q <= Await;
        end
        default: if (m_axis_call_ack_tvalid) begin
          count_q <= '0;
          state_q <= Stream;
        end
      endcase
    end
  end
endmodule
