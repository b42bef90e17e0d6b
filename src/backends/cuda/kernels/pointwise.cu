#include <cuda_bf16.h>

#include <limits>

#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/packs.cuh"
#include "backends/cuda/kernels/pointwise.h"

namespace tandem::cuda {
namespace {

/// Out of line: a copy of every op for each element of a pack would swamp the instruction cache.
template <class Number>
__device__ __noinline__ Number apply_any(ScalarFunction function, Number a, Number b = 0, Number c = 0) {
  return apply(function, a, b, c);
}

template <int kWidth>
__global__ void packed_pointwise(const __grid_constant__ PointwiseArguments arguments) {
  using enum ScalarOp;
  const auto& [function, activation, operands, walk, width] = arguments;
  await_inputs();
  if (thread_index() >= walk.count) return;
  const auto offsets = locate(walk, thread_index());

  Floats<kWidth> a = load<kWidth>(operands[1], offsets[1]);
  Floats<kWidth> b{};
  Floats<kWidth> c{};
  if (operand_count(function.op) > 1) b = load<kWidth>(operands[2], offsets[2]);
  if (operand_count(function.op) > 2) c = load<kWidth>(operands[3], offsets[3]);

  if (!apply_one_of<kWidth, Identity, Add, Sub, Mul, MulAdd, Relu, Clip, PRelu, SaturateToHalf, RoundToInt8>(function,
                                                                                                             a, b, c)) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) a[i] = apply_any(function, a[i], b[i], c[i]);
  }
  if (!apply_one_of<kWidth, Identity, Relu, Clip>(activation, a)) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) a[i] = apply_any(activation, a[i]);
  }
  store<kWidth>(operands[0], offsets[0], a);
}

/// Calls `visit(element)` with a reference of the type that stores it. A bool is its byte.
template <class Visit>
__device__ void with_element(const Operand& operand, int offset, const Visit& visit) {
  switch (operand.type) {
    case DataType::Float32: return visit(static_cast<float*>(operand.data)[offset]);
    case DataType::Float16: return visit(static_cast<half*>(operand.data)[offset]);
    case DataType::BFloat16: return visit(static_cast<nv_bfloat16*>(operand.data)[offset]);
    case DataType::Float64: return visit(static_cast<double*>(operand.data)[offset]);
    case DataType::Int8: return visit(static_cast<int8_t*>(operand.data)[offset]);
    case DataType::Int16: return visit(static_cast<int16_t*>(operand.data)[offset]);
    case DataType::Int32: return visit(static_cast<int32_t*>(operand.data)[offset]);
    case DataType::Int64: return visit(static_cast<int64_t*>(operand.data)[offset]);
    case DataType::UInt16: return visit(static_cast<uint16_t*>(operand.data)[offset]);
    case DataType::UInt32: return visit(static_cast<uint32_t*>(operand.data)[offset]);
    case DataType::UInt64: return visit(static_cast<uint64_t*>(operand.data)[offset]);
    default: return visit(static_cast<uint8_t*>(operand.data)[offset]);
  }
}

/// The device's twin of `convert_element`.
template <class To, class From>
__device__ To convert(From value) {
  if constexpr (std::is_class_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_class_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::fabs(value) < From{0x1p63}) return static_cast<To>(static_cast<int64_t>(value));
    if (std::isnan(value)) return 0;
    return value > 0 ? std::numeric_limits<To>::max() : std::numeric_limits<To>::lowest();
  } else {
    return static_cast<To>(value);
  }
}

template <class Number>
__global__ void general_pointwise(const __grid_constant__ PointwiseArguments arguments) {
  const auto& [function, activation, operands, walk, width] = arguments;
  await_inputs();
  if (thread_index() >= walk.count) return;
  const auto offsets = locate(walk, thread_index());

  const auto read = [&](int index) {
    Number value = 0;
    if (index > operand_count(arguments.function.op)) return value;
    const Operand& operand = arguments.operands[index];
    with_element(operand, offsets[index], [&](auto element) { value = convert<Number>(element); });
    return operand.type == DataType::Bool ? Number(value != 0) : value;
  };
  Number result = apply_any(activation, apply_any(function, read(1), read(2), read(3)));
  if (operands[0].type == DataType::Bool) result = result != 0;
  with_element(operands[0], offsets[0], [&]<class T>(T& element) { element = convert<T>(result); });
}

}  // namespace

void launch_packed_pointwise(const PointwiseArguments& arguments, cudaStream_t stream) {
  with_width<kMaxPackWidth>(arguments.width, [&]<int kWidth> {
    launch_threads(packed_pointwise<kWidth>, arguments.walk.count, arguments, stream);
  });
}

void launch_real_pointwise(const PointwiseArguments& arguments, cudaStream_t stream) {
  launch_threads(general_pointwise<float>, arguments.walk.count, arguments, stream);
}

void launch_integer_pointwise(const PointwiseArguments& arguments, cudaStream_t stream) {
  launch_threads(general_pointwise<int64_t>, arguments.walk.count, arguments, stream);
}

cudaError_t find_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, packed_pointwise<1>);
}

}  // namespace tandem::cuda
