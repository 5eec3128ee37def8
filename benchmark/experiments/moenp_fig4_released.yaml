title: "MoE-NP, Figure 4 as released: completing CIFAR-10 images"
caption: >-
  As Figure 4, but with the choices of MoE-NP's released code: every neural process is trained on the
  squared error, and MoE-NP has deterministic experts, and gates with Gumbel noise that do not see z.
  The standard budget tunes each again, on a part of CIFAR-10. MAML, CAVIA and Blind are Figure 4's. The
  paper's values are those in the plotting script of Wang and van Hoof (2022), for the whole data set.
group: moenp

extends: moenp_fig4
readings: [as released]
seeds: 6 # as in Figure 4, three of whose rows it shares

caveats:
  - The paper does not say which loss its Figure 4 was made with.
  - The authors did not release their CNP. Ours is NP's network, with the mean of z in place of a draw.
  - Our learning rate decays to zero for every method, and the authors' is constant.

claims: inherited
