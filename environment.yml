# conda env create, then conda activate oddsmith. A test keeps this in step with pyproject.toml.
name: oddsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jinja2>=3.1.6
  - jupyterlab>=4.2
  - llvmlite>=0.45
  - loky>=3.5
  - matplotlib-base>=3.10
  - numpy>=2.1
  - openpyxl>=3.1.5
  - pandas>=2.2.3
  - rich>=13.8
  - scipy>=1.15
  - tomli>=2.4
  - tomlkit>=0.15
  - typer>=0.26
  - pip
  - pip:
      - nicegui>=4.1
      - typst>=0.14
      - -e .
