// A kernel that does what each beat tells it, for tests/support/puppet.h. It stalls at
// random on all four streams, and has no ap_idle. Ranks 4 to 7 make a bad call of their own accord.
module puppet_kernel (
  input  logic         ap_clk,
  input  logic         ap_rst_n,
  input  logic         cclo_configured,
  input  logic [31:0]  cclo_rank,
  input  logic [31:0]  cclo_ranks,
  input  logic [31:0]  cclo_comm,
  input  logic [31:0]  cclo_arith,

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
  // A beat's stream id is its order. Any other id sends back a description of the beat.
  localparam logic [7:0] Echo = 0;
  localparam logic [7:0] EchoLate = 1;  // after as many cycles as its first word says
  localparam logic [7:0] Refuse = 2;
  localparam logic [7:0] Flood = 3;
  localparam logic [7:0] FloodCarelessly = 4;
  localparam logic [7:0] Call = 5;      // its words are the request; the acknowledge is sent back
  localparam logic [7:0] CallWithoutLast = 6;
  localparam logic [7:0] CallShort = 7;
  localparam logic [7:0] CallHalf = 8;
  localparam logic [7:0] CallForever = 9;
  localparam logic [7:0] CallCarelessly = 10;
  localparam logic [7:0] CallDeafly = 11;  // it ignores tready
  localparam logic [7:0] CallAndForget = 12;
  localparam logic [7:0] EchoDeafly = 13;
  localparam logic [7:0] EchoWhenReady = 14;

  typedef enum logic [2:0] {Listen, Dawdle, Send, Request, Await, Dead} state_e;

  state_e           state_q;
  logic [7:0]       order_q;
  logic [15:0][31:0] beat_q;
  logic [31:0]      count_q;  // of words sent, or cycles waited
  logic [31:0]      taken_q;  // beats since the reset
  logic [15:0]      noise_q;
  logic             offers_q; // an offer has been made, and must stay
  logic             was_configured_q;

  logic offers, is_forever;

  assign offers     = offers_q || noise_q[0];
  assign is_forever = order_q == CallForever || order_q == CallCarelessly;

  assign m_axis_krnl_tready = state_q == Listen && noise_q[3] && m_axis_krnl_tdest != Refuse;

  assign s_axis_krnl_tdata  = order_q == FloodCarelessly ? 512'(noise_q) : beat_q;
  assign s_axis_krnl_tkeep  = '1;
  assign s_axis_krnl_tdest  = order_q;
  assign s_axis_krnl_tlast  = beat_q[0][0];
  assign s_axis_krnl_tvalid = state_q == Send && offers &&
                              (order_q != EchoWhenReady || s_axis_krnl_tready);

  assign s_axis_call_req_tdata  = beat_q[count_q[3:0]];
  assign s_axis_call_req_tlast  = order_q != CallWithoutLast &&
                                  count_q == (order_q == CallShort ? 11 : 14);
  assign s_axis_call_req_tvalid = state_q == Request &&
                                  (order_q == CallCarelessly ? noise_q[0] : offers);
  assign m_axis_call_ack_tready = is_forever || (state_q == Await && noise_q[5]);

  task automatic obey(input logic [7:0] order, input logic [511:0] beat);
    order_q <= order;
    beat_q  <= beat;
    count_q <= '0;
    if (order == EchoLate) state_q <= Dawdle;
    else if (order >= Call && order <= CallAndForget) state_q <= Request;
    else state_q <= Send;
  endtask

  task automatic listen();
    if (m_axis_krnl_tvalid && m_axis_krnl_tready) begin
      taken_q <= taken_q + 1;
      obey(m_axis_krnl_tdest, m_axis_krnl_tdest <= EchoWhenReady ? m_axis_krnl_tdata :
           512'({cclo_arith, cclo_comm, cclo_ranks, cclo_rank, taken_q, m_axis_krnl_tkeep,
                 32'(m_axis_krnl_tlast), 32'(m_axis_krnl_tdest)}));
    end else if (cclo_configured && !was_configured_q) begin
      case (cclo_rank)
        4: obey(Call, 512'({cclo_arith, 96'd0, cclo_comm, 32'd16, 32'd4})); // a recv from rank 0
        5: obey(Call, 99);
        6: obey(CallShort, 255);
        7: obey(CallHalf, 255);
        default: ;
      endcase
    end
  endtask

  always_ff @(posedge ap_clk) begin
    noise_q          <= {noise_q[14:0], noise_q[15] ^ noise_q[13] ^ noise_q[12] ^ noise_q[10]};
    was_configured_q <= cclo_configured;
    offers_q         <= (s_axis_krnl_tvalid && !s_axis_krnl_tready) ||
                        (s_axis_call_req_tvalid && !s_axis_call_req_tready);
    case (state_q)
      Listen: listen();
      Dawdle: begin
        count_q <= count_q + 1;
        if (count_q == beat_q[0]) state_q <= Send;
      end
      Send: if (offers && (s_axis_krnl_tready || order_q == EchoDeafly) &&
                !(order_q inside {Flood, FloodCarelessly})) begin
        state_q <= Listen;
      end
      Request: if (s_axis_call_req_tvalid && (s_axis_call_req_tready || order_q == CallDeafly)) begin
        count_q <= count_q == 14 ? '0 : count_q + 1;
        if (count_q == 14 && !is_forever) state_q <= order_q == CallAndForget ? Dead : Await;
        if (count_q == 6 && order_q == CallHalf) state_q <= Dead;
      end
      Await: if (m_axis_call_ack_tvalid && m_axis_call_ack_tready) begin
        beat_q  <= 512'({m_axis_call_ack_tlast, m_axis_call_ack_tdata});
        state_q <= Send;
      end
      default: ;
    endcase
    if (!ap_rst_n) begin
      state_q <= Listen;
      order_q <= Echo;
      taken_q <= '0;
      noise_q <= 16'hace1;
    end
  end
endmodule
