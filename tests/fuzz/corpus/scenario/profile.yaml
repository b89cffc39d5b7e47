version: 1
name: "ours"
description: a card
base: ideal
clock_period_ps: {value: 4000, basis: published, source: "a data sheet"}
cable_delay_ps: 10ns
link_megabits_per_second: 50000
