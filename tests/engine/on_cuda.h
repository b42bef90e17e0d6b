#pragma once

#include <gtest/gtest.h>

#include "backends/cuda/loader.h"

namespace tandem::testing {

/// Skips its tests where there is no device.
class OnCuda : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      backend = cuda::load_backend();
    } catch (const Refusal& obstacle) {
      GTEST_SKIP() << obstacle.what();
    }
  }

  std::unique_ptr<Backend> backend;
};

}  // namespace tandem::testing
