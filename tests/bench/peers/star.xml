<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- cclosim's default for SimGrid: 256 hosts round one switch, at 100 Gb/s each way. -->
<platform version="4.1">
  <cluster id="star" prefix="r" suffix="" radical="0-255" speed="1Gf" bw="100Gbps" lat="1.2us"/>
</platform>
