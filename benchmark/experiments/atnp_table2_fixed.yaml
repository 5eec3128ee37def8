title: "ATNP, Table 2 with a fixed GP: combinations of experts, early in training"
caption: >-
  As Table 2, but the GP keeps its length scale, scale and noise at 1, and the sparse GP (SGP) its
  inducing points. Errors are on held-out curves with 3 to 49 context points, averaged over the first
  1,000 steps. Ranks are by MSE over other windows. The paper's ± is a variance.
group: atnp

extends: atnp_table2
readings: [fixed GP]
seeds: 3 # with a trained GP, sds were under 3% of the means
caveats:
  - The paper gives no values for its GP. Ours follow a rule, and suit these curves poorly.

claims: inherited
