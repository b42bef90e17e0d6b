# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir ../tandem-packages
# The program, the C++ package and the Python package, on conda-forge's libraries and without the CUDA back end.
package:
  name: tandem
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - package=$(realpath --relative-to "$PREFIX" "$SP_DIR")/tandem
    - >-
      cmake -G Ninja -S . -B build $CMAKE_ARGS -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DTANDEM_WITH_CUDA=OFF -DTANDEM_WITH_TESTS=OFF
      -DTANDEM_WITH_PYTHON=ON -DTANDEM_PYTHON_DESTINATION="$package" -DPython_EXECUTABLE="$PYTHON"
    - cmake --build build --target install --parallel "$CPU_COUNT"
    # For `python -m tandem`.
    - mkdir "$SP_DIR/tandem/bin" && ln --symbolic --relative "$PREFIX/bin/tandem" "$SP_DIR/tandem/bin/"

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.28
    - ninja
  host:
    - cli11 >=2.6,<3
    - fmt >=11,<13
    - libabseil
    - libgomp
    - libjpeg-turbo >=3,<4
    - libonnx >=1.22,<1.23
    - libpng >=1.6,<2
    - libprotobuf
    - nanobind >=2.9,<3
    - nlohmann_json >=3.11,<4
    - python
    - re2 >=2024
    - xxhash >=0.8,<0.9
    - yaml-cpp >=0.8,<1
    - zlib
  run:
    - ${{ pin_compatible("libonnx", upper_bound="x.x") }}
    - numpy >=1.21
    - python

tests:
  - files:
      source:
        - examples/cpp/
        - examples/digits/
    requirements:
      run:
        - ${{ compiler("cxx") }}
        - cmake
        - ninja
    script:
      - tandem fix examples/digits/digits.onnx -o fixed.onnx --require dla
      - python -m tandem --version
      - python -c "import tandem; assert tandem.check('fixed.onnx').verdict == 'dla'"
      - cmake -G Ninja -S examples/cpp -B example && cmake --build example
      - test "$(example/read_digits fixed.onnx examples/digits/samples/7.raw | tail -n 1)" = 7

about:
  summary: An inference compiler and runtime for devices that pair NVIDIA's DLA with a GPU
  license: Apache-2.0
  license_file: LICENSE
