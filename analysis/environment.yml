# Everything that builds, runs and tests capsweep, with no root. See docs/install.md.
name: capsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - make
  - pkg-config
  - openmpi>=5
  - hdf5=*=mpi_openmpi*
  - openblas
  - gsl
  - xxhash
  - yaml
  - muparser
  - check
  - python>=3.10
  - h5py
  - numpy
  - pandas
  - matplotlib-base
  - pytest
  - pyyaml
