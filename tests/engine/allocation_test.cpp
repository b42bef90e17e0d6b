// A program of its own, because it watches every allocation, OpenMP's included, by standing in for the C library.

#include <gtest/gtest.h>

#include <atomic>

#include "backends/cpu/cpu_backend.h"
#include "engine/running.h"
#include "support/graph_builder.h"

namespace {

std::atomic<size_t> largest_request;

size_t recorded(size_t size) {
  for (size_t seen = largest_request; size > seen && !largest_request.compare_exchange_weak(seen, size);) {
  }
  return size;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these are glibc's names.
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) { return __libc_malloc(recorded(size)); }
void* aligned_alloc(size_t alignment, size_t size) { return __libc_memalign(alignment, recorded(size)); }
int posix_memalign(void** memptr, size_t alignment, size_t size) {
  return (*memptr = aligned_alloc(alignment, size)) == nullptr ? ENOMEM : 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tandem::testing {
namespace {

/// Every tensor below is at least this large, and no list of arguments is.
constexpr size_t kSmallestTensor = size_t{64} << 10;

void expect_no_tensor_in_a_run(const Graph& graph, const BuildOptions& options = {}) {
  const Specialization model = prepared(graph, options);
  largest_request = 0;
  Context context(model, Precision::Fp32, *cpu::make_backend());
  ASSERT_GE(largest_request, context.arena_bytes()) << "allocations are not being watched";
  largest_request = 0;
  context.run();
  EXPECT_LT(largest_request, kSmallestTensor);
}

Graph every_kernel() {
  GraphBuilder net;
  std::string x = net.op("Relu", {net.batch_norm(net.conv(net.input({2, 3, 66, 66}), 32, 3))});
  x = net.op("Add", {x, net.conv(x, 32, 3, {{"group", int64_t{32}}, {"pads", Ints{1, 1, 1, 1}}})});
  x = net.op("MaxPool", {x}, {{"kernel_shape", Ints{2, 2}}, {"strides", Ints{2, 2}}});
  const std::string grown = net.op("ConvTranspose", {x, net.weights({32, 8, 2, 2})}, {{"strides", Ints{2, 2}}});
  const std::string resized = net.op("Resize", {x, "", "", net.list({2, 32, 64, 64})}, {{"mode", "linear"}});
  x = net.op("Concat", {grown, net.op("Exp", {resized})}, {{"axis", int64_t{1}}});
  x = net.op("MatMul", {net.op("Softmax", {x}), net.op("Transpose", {x}, {{"perm", Ints{0, 1, 3, 2}}})});
  return net.finish({net.op("ReduceMean", {net.op("MatMul", {x, net.weights({64, 256})}), net.list({1})})});
}

TEST(Run, AllocatesNoTensor) { expect_no_tensor_in_a_run(every_kernel()); }

TEST(Run, AllocatesNoTensorOnTheEmulatedDla) {
  expect_no_tensor_in_a_run(every_kernel(), {.dla_core = 0, .allow_gpu_fallback = true});
}

TEST(Run, AllocatesNoTensorToSelectElements) {
  GraphBuilder net;
  const std::string x = net.input({1, 8, 128, 128});
  const std::string indices = net.input({1, 8, 128, 128}, DataType::Int64);
  const std::string places = net.input({1 << 14, 4}, DataType::Int64);
  const std::string picked = net.op("GatherND", {x, places});
  expect_no_tensor_in_a_run(net.finish({
      net.op("GridSample", {x, net.input({1, 128, 128, 2})}),
      net.op("ScatterElements", {x, indices, net.op("GatherElements", {x, indices})}),
      net.op("ScatterND", {x, places, picked}),
      net.op("Gather", {picked, indices}),
      net.op_with_outputs(2, "TopK", {picked, net.list({100})})[1],
      net.op("NonMaxSuppression", {net.input({1, 1 << 14, 4}), net.input({1, 2, 1 << 14}), net.list({100})}),
  }));
}

TEST(Run, AllocatesNoTensorOnTheReferenceEvaluator) {
  GraphBuilder net;
  const std::string x = net.input({1, 8, 128, 128});
  expect_no_tensor_in_a_run(net.finish({
      net.op("CumSum", {x, net.constant(Tensor::from_ints({}, {2}))}),
      net.op("ReduceLogSumExp", {x, net.list({1})}),
      net.op_with_outputs(2, "MaxPool", {x}, {{"kernel_shape", Ints{2, 2}}})[1],
  }));
}

}  // namespace
}  // namespace tandem::testing
