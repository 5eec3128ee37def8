title: "MoE-NP, Table 1 as released: system identification on Acrobot"
caption: >-
  As Table 1, but with the choices of MoE-NP's released code: every neural process is trained on the
  squared error, and MoE-NP has deterministic experts, and gates with Gumbel noise that do not see z.
  Each is tuned again. MAML, CAVIA and Blind are Table 1's. The paper's values are from Wang and van
  Hoof (2022).
group: moenp

extends: moenp_table1
readings: [as released]
seeds: 5 # as in Table 1, three of whose rows it shares

caveats:
  - The paper does not say which loss its Table 1 was made with.

claims: inherited
