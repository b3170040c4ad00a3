# conda env create -f environment.yml && conda activate cmlearn && cmlearn start
name: cmlearn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # The course's own dependencies are listed once, in pyproject.toml.
  - pip:
      - --editable .
