# On a Jetson or another Arm machine the scripts read "linux-64" as "linux-aarch64".
name: tandem
channels:
  - conda-forge
dependencies:
  # Toolchain. The old sysroot lets a bundle run on any Linux with glibc 2.28 or newer.
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.28,<5
  - ninja>=1.11
  - ccache>=4.8
  - patchelf>=0.17
  - xz>=5.4
  # Libraries of the product.
  - libonnx>=1.22,<1.23  # the importer knows its newest opset
  - libprotobuf
  - cli11>=2.6,<3
  - nlohmann_json>=3.11,<4
  - fmt>=11,<13
  - xxhash>=0.8,<0.9
  - re2>=2024
  - libjpeg-turbo>=3,<4
  - libpng>=1.6,<2
  - zlib>=1.2,<2  # the headers that finding libpng asks for
  - yaml-cpp>=0.8,<1
  - ffmpeg>=7=lgpl*  # a program that `infer` runs for video
  # The Python package.
  - nanobind>=2.9,<3
  - scikit-build-core>=0.11,<2
  - pip
  # Tests and their oracles.
  - gtest>=1.15,<2
  - gmock>=1.15,<2
  - python>=3.11,<4
  - numpy>=2,<3
  - onnx>=1.22,<1.23  # 1.23 ships without the node tests' data
  - onnxruntime>=1.24,<2
  - pillow>=11,<14
  - pytest>=8,<10
  - selenium>=4.20,<5  # drives the system's Chromium through the HTML report
  # Linters. Their findings change between releases, hence the narrow bounds.
  - clang-tools>=22,<23
  - clang-22  # the built-in headers that clang-tidy needs, and the compiler with libFuzzer
  - llvm-openmp>=22,<23
  - ruff>=0.16,<0.17
  - mypy>=2.3,<3
