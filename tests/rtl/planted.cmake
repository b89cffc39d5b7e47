# A copy of the data plane with faults planted in it. The number of ranks picks one, so that a single
# build serves all of them. With up to 17 ranks it has none. test_planted.c names them too.

set(planted_folder ${CMAKE_CURRENT_BINARY_DIR}/planted_hdl)
set(planted_sources ${CCLOSIM_HDL_SOURCES})

# Takes pairs: some text of the file, and what replaces it.
function(plant file)
  set(original ${CCLOSIM_HDL_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  math(EXPR last_pair "${ARGC} - 2")
  foreach(old RANGE 1 ${last_pair} 2)
    math(EXPR new "${old} + 1")
    string(FIND "${text}" "${ARGV${old}}" place)
    if(place EQUAL -1)
      message(FATAL_ERROR "${file} no longer has '${ARGV${old}}', where a fault is planted")
    endif()
    string(REPLACE "${ARGV${old}}" "${ARGV${new}}" text "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${planted_folder}/${file} CONTENT "@text@" @ONLY)
  list(REMOVE_ITEM planted_sources ${original})
  set(planted_sources ${planted_sources} ${planted_folder}/${file} PARENT_SCOPE)
endfunction()

plant(mover/cclo_lane.sv
  # 18: an extra pipeline stage before the result.
  "  assign stores = converts_output ? output_converted : has_computed;
  assign result = converts_output ? converted_output : computed;"
  "  logic  early_stores, late_stores_q;
  beat_t early_result, late_result_q;
  assign early_stores = converts_output ? output_converted : has_computed;
  assign early_result = converts_output ? converted_output : computed;
  always_ff @(posedge clk_i) late_stores_q <= early_stores && !clear_i;
  always_ff @(posedge clk_i) late_result_q <= early_result;
  assign stores = cclo_dataplane.sessions == 18 ? late_stores_q : early_stores;
  assign result = cclo_dataplane.sessions == 18 ? late_result_q : early_result;")

plant(network/cclo_packetizer.sv
  # 19: the sequence number grows by two.
  "outbound_i + numbers,"
  "outbound_i + numbers + word_t'(cclo_dataplane.sessions == 19),"
  # 20: bit 77 of a burst's fourth beat is flipped. 21: it is flipped while the beat waits.
  "(m_tx_tuser_o.header) : data;"
  "(m_tx_tuser_o.header) : data ^ (beat_t'(
      (cclo_dataplane.sessions == 20 && i_burst.moved_q == 3) ||
      (cclo_dataplane.sessions == 21 && !m_tx_tready_i)) << 77);"
  # 22: a send never ends. 23: nor does it, and the design stays active.
  "= statuses_q != 0;"
  "= statuses_q != 0 && !(cclo_dataplane.sessions inside {22, 23});"
  "= m_tx_tvalid_o || job_ended_q;"
  "= m_tx_tvalid_o || job_ended_q || (cclo_dataplane.sessions == 23 && statuses_q != 0);"
  # 24: a message goes to a card that is not there.
  "session: message.session,"
  "session: cclo_dataplane.sessions == 24 ? 16'd999 : message.session,"
  # 25: only its header says so. 26: the tag in a write's header is wrong.
  "header: message,"
  "header: message ^ (256'(cclo_dataplane.sessions == 25) << 175) ^
      (256'(cclo_dataplane.sessions == 26 && message.kind == KindWrite) << 32),")

plant(mover/cclo_writer.sv
  # 27: a result is written again and again. 28: its move ends with its first burst.
  "(burst_ends && m_tuser_o.last)"
  "(burst_ends && m_tuser_o.last && cclo_dataplane.sessions != 27)"
  "shown >= beats_in(m_tuser_o.bytes)"
  "(shown >= beats_in(m_tuser_o.bytes) || (cclo_dataplane.sessions == 27 && i_data.read_q != 0))"
  "<= burst_ends && m_tuser_o.last;"
  "<= cclo_dataplane.sessions == 28 ? burst_ends && written_bytes_q == 0 :
      burst_ends && m_tuser_o.last && cclo_dataplane.sessions != 27;")

plant(network/cclo_depacketizer.sv
  # 29: a message is announced with its first packet.
  "(has_ended_q && closes && packet_q.route == Buffered)"
  "(has_ended_q && packet_q.route == Buffered &&
      (cclo_dataplane.sessions == 29 ? packet_q.burst.first : closes))")

plant(network/cclo_rx_table.sv
  # 30: the firmware is never told that a message is there.
  "hit_o = 1'b1;"
  "hit_o = cclo_dataplane.sessions != 30;")

plant(cclo_dataplane.sv
  # 31, which is no fault: AXI-Lite's response comes a cycle late.
  "  cclo_control i_control ("
  "  logic early_bvalid, late_bvalid_q;
  always_ff @(posedge clk_i) late_bvalid_q <= early_bvalid;
  assign s_axi_control_bvalid = sessions == 31 ? late_bvalid_q : early_bvalid;
  cclo_control i_control ("
  "(s_axi_control_bvalid)"
  "(early_bvalid)"
  # 32, nor is this: it never says that it is idle.
  "= |active;"
  "= |active || sessions == 32;")

cclosim_add_plugin(planted KIND dataplane TOP cclo_dataplane SOURCES ${planted_sources} QUICK)
target_compile_options(planted PRIVATE -O1)
