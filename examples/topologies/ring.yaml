# Five switches in a ring, with a card on each. Shortest routes go round it both ways, so that
# pauses can wait for each other in a circle.
#
#   cclosim run alltoall --topology examples/topologies/ring.yaml
links:
  - [r0, s0]
  - [r1, s1]
  - [r2, s2]
  - [r3, s3]
  - [r4, s4]

  - [s0, s1]
  - [s1, s2]
  - [s2, s3]
  - [s3, s4]
  - [s4, s0]
