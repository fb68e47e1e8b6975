# CMS price transparency: one file of out-of-network allowed amounts for each plan.
format: 1
name: cms-allowed-amounts

#include preamble
  #include claims-parameters

tables:
  #include plans

  #include claims

outputs:
  #include allowed-amounts
