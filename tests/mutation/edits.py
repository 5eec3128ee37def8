"""Edits of the source: those that must retire a cell's records, and those that must not."""

from typing import NamedTuple


class Edit(NamedTuple):
    file: str
    old: str
    new: str
    cell: str
    """A task and a method that use the file."""


def edits(file, cell, *pairs):
    return [Edit(file, old, new, cell) for old, new in pairs]


TASKS, RUNNING, ENVIRONMENTS = "benchmark/tasks", "benchmark/running", "benchmark/environments"

CHANGING = [
    *edits(
        f"{ENVIRONMENTS}/point_robot.py",
        "point_robot pearl",
        ("GOAL_RADIUS = 0.2", "GOAL_RADIUS = 0.5"),
        ("GOAL_RADIUS = 0.2", "GOAL_RADIUS = 0.21"),
        ("GOAL_RADIUS), -distance", "GOAL_RADIUS), distance"),
        ("(1 - distance) * (distance", "(1 + distance) * (distance"),
    ),
    *edits(
        f"{ENVIRONMENTS}/locomotion.py",
        "cheetah pearl",
        ("self.segment_at[self.steps]", "0"),
        ("self.segment_at[self.steps]", "self.segment_at[max(self.steps - 1, 0)]"),
        ("aim[0] * speed - 0.05", "aim[0] * speed + 0.05"),
    ),
    *edits(
        f"{ENVIRONMENTS}/locomotion.py",
        "humanoid pearl",
        ("not 1 <= self.data.qpos[2] <= 2", "not 0.8 <= self.data.qpos[2] <= 2"),
        ("control @ control - impact", "control @ control"),
    ),
    Edit(f"{TASKS}/cheetah.py", "(-1, 1, 1)]", "(1, -1, -1)]", "cheetah maml"),
    Edit(f"{TASKS}/_locomotion.py", "len(aims) + jitter", "len(aims) - jitter", "humanoid maml"),
    Edit(f"{TASKS}/point_robot.py", "goals_on(GAPS,", "goals_on(ARCS,", "point_robot maml"),
    Edit(f"{TASKS}/point_robot.py", "- state) / SPEED", "- state)", "point_robot oracle"),
    *edits(
        f"{TASKS}/_images.py",
        "cifar10 cnp",
        ('"ordered": in_reading_order(images)', '"ordered": in_reading_order(images).flip(1)'),
        ("[places // self.side, places % self.side]", "[places % self.side, places // self.side]"),
    ),
    *edits(
        f"{TASKS}/acrobot.py",
        "acrobot cnp",
        ("m1, m2 = masses", "m2, m1 = masses"),
        ("scores_context = True", "scores_context = False"),
        ("swap_contexts=size == 50", "swap_contexts=size <= 50"),
    ),
    Edit(f"{TASKS}/gp_curves.py", "(slot >= context) &", "(slot > context) &", "gp_curves cnp"),
    Edit(f"{TASKS}/mixture_curve.py", "x.cos(), x.sin()", "x.sin(), x.cos()", "mixture_curve np"),
    Edit("baselines/cnp.py", "context), batch.target)", "context), batch.held_out)", "acrobot cnp"),
    Edit("baselines/cnp.py", "decoder(x, ", "decoder(x.where(x < 2, 2), ", "acrobot cnp"),
    Edit("baselines/maml.py", "x, weight).relu_()", "x, weight).clamp(0, 500)", "acrobot maml"),
    Edit("baselines/cavia.py", "new_zeros", "new_ones", "acrobot cavia"),
    Edit("baselines/maml.py", "query = batch.held_out", "query = batch.target", "acrobot maml"),
    Edit("baselines/moe_np.py", "misfit + gate_kl", "misfit", "acrobot moe_np"),
    Edit("baselines/reptile.py", "initial - adapted", "2 * initial - adapted", "gp_curves reptile"),
    Edit("baselines/atnp.py", "GATE_MEMORY = 100", "GATE_MEMORY = 200", "gp_curves atnp"),
    Edit(
        "baselines/blocks/attention.py",
        "attention(query, key",
        "attention(query / 2, key",
        "gp_curves anp",
    ),
    Edit(
        "baselines/blocks/variational.py",
        "kl_divergence(posterior, prior)",
        "kl_divergence(prior, posterior)",
        "acrobot np",
    ),
    *edits(
        "baselines/rl/cores/sac.py",
        "point_robot pearl",
        ("batch.dense_reward", "batch.reward"),
        ("(1 - batch.terminal) * ", ""),
        ("torch.minimum(", "torch.maximum("),
        ("shape[1] < self.settings.prior_episodes", "shape[1] <= self.settings.prior_episodes"),
    ),
    Edit("baselines/rl/cores/experience.py", "self.recent.clear(tasks)", "pass", "cheetah pearl"),
    Edit("baselines/rl/cores/advantages.py", ".tril()", ".triu()", "point_robot maml"),
    *edits(
        f"{RUNNING}/training.py",
        "acrobot cnp",
        ("self.step / self.steps)) / 2", "self.step / min(self.steps, 2000))) / 2"),
        ("(1 + math.cos(math.pi * self.step / self.steps)) / 2", "(1 - self.step / self.steps)"),
        ("layer.weight.data *= settings.init_gain", "layer.bias.data *= settings.init_gain"),
    ),
    Edit(f"{RUNNING}/tallies.py", ".append(values)", ".append(values.mean()[None])", "acrobot cnp"),
    Edit(f"{RUNNING}/scoring.py", ".roll(1)]", ".roll(-1)]", "acrobot cnp"),
    Edit(f"{RUNNING}/point_scores.py", "-1).sum(dim=-1)", "-1).mean(dim=-1)", "acrobot cnp"),
    Edit(f"{RUNNING}/gate_scores.py", "maximize=True", "maximize=False", "acrobot cnp"),
    *edits(
        f"{RUNNING}/referee.py",
        "gp_curves cnp",
        ("self.stream = (task_name, seed)", "self.stream = (task_name, seed + 1)"),
        ("self.unscored[0] <= trainer.step", "self.unscored[0] < trainer.step"),
        ("if self.diverged:", "if False:"),
    ),
    Edit(f"{RUNNING}/seeding.py", "method.eval()", "method.train()", "acrobot cnp"),
    *edits(
        f"{RUNNING}/rl/scoring.py",
        "point_robot pearl",
        ("episode.dense_reward.copy_(episode.reward)", "pass"),
        ("joined(context, episode)", "joined(episode, context)"),
        ("episodes.reward.double()", "episodes.dense_reward.double()"),
    ),
    Edit(f"{RUNNING}/rl/episodes.py", "action.clip(-1, 1)", "action", "point_robot maml"),
    Edit(f"{RUNNING}/rl/training.py", "simulator.steps - 1", "simulator.steps", "cheetah maml"),
]

UNUSED = "def unused(x: int) -> int:\n    return 17 * x\n\n\n"
CLAMP_UNDER_A_SETTING = (
    "    pass\n",
    """    clamps: bool = False


def clamped(settings, x):
    return x.clamp(-50, 50) if settings.clamps else x
""",
)

HARMLESS = [
    Edit("benchmark/contracts.py", "class Settings(", f"{UNUSED}class Settings(", "acrobot cnp"),
    Edit("benchmark/rl_contracts.py", "class Agent(", f"{UNUSED}class Agent(", "cheetah pearl"),
    Edit("baselines/cnp.py", 'label = "CNP"', 'label = "Conditional NP"', "acrobot cnp"),
    Edit("baselines/cnp.py", "    pass", "    warm_up: int = 0", "acrobot cnp"),
    Edit("baselines/cnp.py", *CLAMP_UNDER_A_SETTING, "acrobot cnp"),
    Edit("baselines/maml.py", "query", "held_out", "acrobot maml"),
    Edit("baselines/moe_np.py", "misfit + gate_kl", "gate_kl + misfit", "acrobot moe_np"),
    Edit("baselines/moe_np.py", 'found = {"', 'found = {"p": log_p.sum(0), "', "acrobot moe_np"),
    Edit("baselines/blocks/likelihoods.py", "y).square()", "y).pow(2)", "acrobot cavia"),
    Edit("baselines/blocks/attention.py", "spare)) > 0", "spare)).bool()", "gp_curves anp"),
    Edit("baselines/rl/cores/sac.py", "future", "later_value", "point_robot pearl"),
    Edit(f"{TASKS}/acrobot.py", "dt / 2 * k1", "0.5 * dt * k1", "acrobot cnp"),
    Edit(f"{TASKS}/acrobot.py", "Field(33, ge=2, le=1000)", "Field(33, le=5000)", "acrobot np"),
    Edit(f"{TASKS}/_images.py", "in_reading_order", "row_by_row", "cifar10 cnp"),
    Edit(f"{ENVIRONMENTS}/point_robot.py", "GOAL_RADIUS", "REACH", "point_robot pearl"),
    Edit(f"{RUNNING}/point_scores.py", "gave shape", "returned the shape", "acrobot cnp"),
    Edit(f"{RUNNING}/devices.py", "WARM_UP_UPDATES = 3", "WARM_UP_UPDATES = 4", "acrobot cnp"),
    Edit(f"{RUNNING}/rl/episodes.py", "control", "clipped", "humanoid pearl"),
]
