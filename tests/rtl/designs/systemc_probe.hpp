/* The twin of probe.sv in hand-written SystemC, with a port of each type that the glue knows. */
#include <cstdio>
#include <iostream>
#include <stdexcept>

#include <systemc.h>

SC_MODULE(systemc_probe)
{
    enum Order {
        Behave,
        Finish,
        Stop,
        Fatal,
        Assert,
        Oscillate,
        Display,
        Crash,
        Spin,
        Exit
    };

    sc_in_clk ap_clk;
    sc_in<sc_logic> ap_rst_n;
    sc_in<sc_biguint<512>> m_axis_arith_op0_tdata;
    sc_in<uint32_t> m_axis_arith_op0_tdest;
    sc_in<uint64_t> m_axis_arith_op0_tkeep;
    sc_in<sc_uint<1>> m_axis_arith_op0_tvalid;
    sc_out<bool> m_axis_arith_op0_tready;
    sc_in<sc_lv<512>> s_axis_arith_op1_TDATA;
    sc_in<bool> s_axis_arith_op1_TVALID;
    sc_out<sc_logic> s_axis_arith_op1_TREADY;
    sc_out<sc_biguint<512>> s_axis_arith_res_tdata;
    sc_out<sc_bv<1>> s_axis_arith_res_tvalid;
    sc_in<bool> s_axis_arith_res_tready;

    sc_signal<uint32_t> edges;
    sc_signal<uint32_t> sum;
    sc_signal<bool> ring;

    SC_CTOR(systemc_probe)
    {
        SC_METHOD(settle);
        sensitive << m_axis_arith_op0_tdata << m_axis_arith_op0_tdest << m_axis_arith_op0_tvalid
                  << s_axis_arith_op1_TDATA << s_axis_arith_op1_TVALID << s_axis_arith_res_tready
                  << edges << sum << ring;
        SC_METHOD(obey);
        sensitive << ap_clk.pos();
        dont_initialize();
        SC_CTHREAD(count, ap_clk.pos());
    }

    void settle()
    {
        sc_biguint<512> result = s_axis_arith_op1_TDATA.read();

        result ^= m_axis_arith_op0_tdata.read();
        result.range(63, 32) = sum.read();
        result.range(31, 0) = edges.read();
        s_axis_arith_res_tdata = result;
        s_axis_arith_res_tvalid = m_axis_arith_op0_tvalid.read() && s_axis_arith_op1_TVALID;
        m_axis_arith_op0_tready = s_axis_arith_res_tready;
        s_axis_arith_op1_TREADY = sc_logic(ring.read());
        ring = m_axis_arith_op0_tdest == Oscillate && !ring;
    }

    void count()
    {
        for (;; wait()) {
            const uint32_t addend = m_axis_arith_op0_tdata.read().range(31, 0).to_uint();

            edges = edges + STEP;
            sum = ap_rst_n.read() == SC_LOGIC_1 ? sum + addend : 0;
            if (m_axis_arith_op0_tdest == Fatal) {
                SC_REPORT_ERROR("probe", "out of luck");
            }
        }
    }

    /* NOLINTNEXTLINE(readability-make-member-function-const): SC_METHOD takes no const one. */
    void obey()
    {
        switch (m_axis_arith_op0_tdest) {
        case Finish:
            sc_stop();
            break;
        case Stop:
            throw std::runtime_error("thrown");
        case Display:
            SC_REPORT_INFO("probe", "information");
            std::cout << "displayed at " << sc_time_stamp().value() << std::endl;
            std::printf("written to the standard output\n");
            break;
        case Crash:
            *static_cast<volatile int *>(nullptr) = 1;
            break;
        case Spin:
            for (volatile bool spins = true; spins;) {
            }
            break;
        case Exit:
            std::exit(0);
        default:
            sc_assert(m_axis_arith_op0_tdest != Assert);
        }
    }
};
