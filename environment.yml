# conda env create, then conda activate oddsmith. A test keeps this in step with pyproject.toml.
name: oddsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.10
  - numpy>=2.1
  - pandas>=2.2
  - rich>=13.7
  - scipy>=1.15
  - tomlkit>=0.13
  - typer>=0.16
  - pip
  - pip:
      - typst>=0.14
      - -e .
