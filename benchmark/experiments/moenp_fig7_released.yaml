title: "MoE-NP, Figure 7 as released: meta-reinforcement learning"
caption: >-
  As Figure 7, but with the choices of MoE-NP's released code: its gate sees only the state, and the
  cheetah has only the last of its directions. On the point robot MoE-NP is tuned again, and the other
  rows are Figure 7's. The paper's values appear only in its plots.
group: moenp

extends: moenp_fig7
task: {Humanoid: null}
only: {zero_action: [Cheetah]}
readings: [as released]
fewer_seeds: {Cheetah: 4}

panels:
  - &returns {title: Point robot, where: {variant: Point robot}, heading: Return, lines: {return: ""}, against: environment_step}
  - {<<: *returns, title: Cheetah, where: {variant: Cheetah}}
  - {<<: *returns, title: "Point robot, goals out of distribution", lines: {ood_return: ""}, against: episode}

caveats:
  - At equal steps MAML and CAVIA get only 13 updates on the cheetah, where no method is tuned.
  - Both of the authors' test sequences end backwards, and only a third of the training tasks do.

# Those of Figure 7 whose cells this reading changes.
claims:
  - says: On the point robot, MoE-NP earns more than PEARL.
    section: "5.4"
    headline: true
    of: {method: moe_np, metric: return, variant: Point robot}
    above: {method: pearl}
    needs: &goal_is_found [{says: a method that gains from its context, above: {method: blind}}]
  - says: On the point robot, MAML and CAVIA earn less than the methods that infer a latent.
    section: "5.4"
    of: {method: [maml, cavia], metric: return, variant: Point robot}
    below: {method: [pearl, fcrl, moe_np]}
    needs: *goal_is_found
  - says: On goals out of distribution, MoE-NP earns more than PEARL and FCRL.
    section: "5.4"
    of: {method: moe_np, metric: ood_return, variant: Point robot, episode: 50}
    above: {method: [pearl, fcrl]}
  - says: On goals out of distribution, returns grow with the episodes.
    section: "5.4"
    of: {method: [pearl, fcrl, moe_np], metric: ood_return, variant: Point robot, episode: 50}
    above: {episode: 1}
  - says: On the cheetah, MoE-NP earns more than FCRL.
    section: "5.4"
    of: {method: moe_np, metric: return, variant: Cheetah}
    above: {method: fcrl}
    needs: &aim_is_followed
      - {says: a method that beats standing still, above: {method: zero_action}}
      - {says: a context that matters, above: {metric: return_without_context}}
  - says: On the cheetah, MoE-NP and FCRL earn more than all the others.
    section: "5.4"
    of: {method: [moe_np, fcrl], metric: return, variant: Cheetah}
    above: {method: [pearl, maml, cavia]}
    needs: *aim_is_followed
