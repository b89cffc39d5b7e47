// A reduction unit in SystemC, for sum and max of int32. It has one register, on its output.
#include <algorithm>
#include <cstdint>

#include <systemc.h>

SC_MODULE(systemc_reducer)
{
    static constexpr uint32_t sum_int32 = 2;
    static constexpr uint32_t max_int32 = 7;
    static constexpr int lanes = 16;

    sc_in<bool> ap_clk;
    sc_in<bool> ap_rst_n;

    sc_in<sc_bv<512>> m_axis_arith_op0_tdata;
    sc_in<uint32_t> m_axis_arith_op0_tdest;
    sc_in<bool> m_axis_arith_op0_tvalid;
    sc_out<bool> m_axis_arith_op0_tready;

    sc_in<sc_bv<512>> m_axis_arith_op1_tdata;
    sc_in<bool> m_axis_arith_op1_tvalid;
    sc_out<bool> m_axis_arith_op1_tready;

    sc_out<sc_bv<512>> s_axis_arith_res_tdata;
    sc_out<bool> s_axis_arith_res_tvalid;
    sc_in<bool> s_axis_arith_res_tready;

    SC_CTOR(systemc_reducer)
    {
        SC_METHOD(drive_ready);
        sensitive << m_axis_arith_op0_tvalid << m_axis_arith_op1_tvalid << s_axis_arith_res_tvalid
                  << s_axis_arith_res_tready;
        SC_METHOD(on_edge);
        sensitive << ap_clk.pos();
        dont_initialize();
    }

    bool takes_operands() const
    {
        const bool has_room = !s_axis_arith_res_tvalid || s_axis_arith_res_tready;

        return has_room && m_axis_arith_op0_tvalid && m_axis_arith_op1_tvalid;
    }

    void drive_ready()
    {
        m_axis_arith_op0_tready = takes_operands();
        m_axis_arith_op1_tready = takes_operands();
    }

    uint32_t reduce(uint32_t a, uint32_t b) const
    {
        if (m_axis_arith_op0_tdest == max_int32) {
            return static_cast<int32_t>(a) > static_cast<int32_t>(b) ? a : b;
        }
        if (m_axis_arith_op0_tdest != sum_int32) {
            SC_REPORT_ERROR("systemc_reducer", "only int32 is supported");
        }
        return a + b;
    }

    void on_edge()
    {
        if (ap_rst_n && takes_operands()) {
            sc_bv<512> result;

            for (int lane = 0; lane < lanes; lane++) {
                result.set_word(lane, reduce(m_axis_arith_op0_tdata.read().get_word(lane),
                                             m_axis_arith_op1_tdata.read().get_word(lane)));
            }
            s_axis_arith_res_tdata = result;
            s_axis_arith_res_tvalid = true;
        } else if (!ap_rst_n || s_axis_arith_res_tready) {
            s_axis_arith_res_tvalid = false;
        }
    }
};
