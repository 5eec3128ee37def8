"""A picture of a MuJoCo body. It is taken in another process, which a missing OpenGL can crash."""

import io
import os
import subprocess
import sys

from PIL import Image

BODIES = {"cheetah": "HalfCheetah-v5", "humanoid": "Humanoid-v5"}
SECONDS = 120


def picture_of(task: str) -> Image.Image | None:
    """The task's body, or None if MuJoCo cannot draw it. A Linux server has only EGL."""
    command = [sys.executable, "-P", __file__, BODIES[task]]
    environment = ({"MUJOCO_GL": "egl"} if sys.platform == "linux" else {}) | dict(os.environ)
    done = subprocess.run(command, env=environment, capture_output=True, timeout=SECONDS)
    return Image.open(io.BytesIO(done.stdout)) if done.returncode == 0 else None


if __name__ == "__main__":
    import gymnasium
    import mujoco
    import numpy as np

    mujoco.set_mju_user_warning(lambda _: None)  # or it leaves MUJOCO_LOG.TXT behind
    with gymnasium.make(sys.argv[1], render_mode="rgb_array", width=560, height=400) as body:
        body.reset(seed=0)
        Image.fromarray(np.asarray(body.render())).save(sys.stdout.buffer, "png")
