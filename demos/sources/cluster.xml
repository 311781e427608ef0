<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 16 nodes of 1 Gflop/s on a switch. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-15" speed="1Gf" bw="1GBps" lat="2us" sharing_policy="SPLITDUPLEX"/>
</platform>
