name: npsuite
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu>=2.10 # for a GPU, replace with pytorch-gpu
  - gpytorch
  - gymnasium>=1.0
  - mujoco-python>=3.6,<5 # pyproject.toml gives the reasons
  - imageio # gymnasium's MuJoCo environments import it
  - openpyxl
  - pandas
  - pyarrow # that of pip loads a C++ library which breaks SciPy here
  - safetensors
  - seaborn
  - statsmodels
  # learn2learn needs these three
  - numpy<2
  - torchvision
  - c-compiler
  - pip>=23.1
  - pip:
      - snakemake>=9.27,<10
      # The option rebuilds its Cython output, which is stale for Python 3.11 and later.
      - learn2learn==0.2.0 --config-settings=--build-option=build_ext
      - --editable .[dev]
