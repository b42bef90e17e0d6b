#include "backends/cuda/kernels/gather_scatter.h"
#include "backends/cuda/kernels/indexing.cuh"
#include "backends/cuda/kernels/launch.cuh"

namespace tandem::cuda {
namespace {

/// This thread's offsets in the picks and in the table.
struct Pair {
  int pick = 0;
  int entry = 0;
  bool exists = false;
};

__device__ Pair find_pair(const IndexingArguments& arguments) {
  if (thread_index() >= arguments.walk.count) return {};
  auto [pick, entry, tuple] = locate(arguments.walk, thread_index());
  for (int axis = 0; axis < arguments.tuple_length; ++axis) {
    const auto [length, stride] = arguments.indexed[axis];
    const int64_t index = arguments.indices[tuple + axis];
    if (index < -length || index >= length) {
      arguments.bad_indices[axis] = index;
      return {};
    }
    entry += static_cast<int>(index < 0 ? index + length : index) * stride;
  }
  return {pick, entry, true};
}

template <class T>
__global__ void gather(const __grid_constant__ IndexingArguments arguments) {
  await_inputs();
  const auto [pick, entry, exists] = find_pair(arguments);
  if (exists) static_cast<T*>(arguments.picks)[pick] = static_cast<const T*>(arguments.table)[entry];
}

/// The last pick gets the place. If picks are joined, any gets it, with a chain that leads to the others.
__global__ void claim(const __grid_constant__ IndexingArguments arguments) {
  await_inputs();
  const Pair pair = find_pair(arguments);
  if (!pair.exists) return;
  if (arguments.join == ScalarOp::Identity) {
    atomicMax(&arguments.claims[pair.entry], thread_index() + 1);
  } else {
    arguments.earlier_claims[thread_index()] = atomicExch(&arguments.claims[pair.entry], thread_index() + 1);
  }
}

/// Whether this thread writes the place. That one clears the claim for the next run; 0 is no other's number either.
__device__ bool takes_claim(const IndexingArguments& arguments, const Pair& pair) {
  return pair.exists && atomicCAS(&arguments.claims[pair.entry], thread_index() + 1, 0) == thread_index() + 1;
}

template <class T>
__global__ void replace(const __grid_constant__ IndexingArguments arguments) {
  await_inputs();
  const Pair pair = find_pair(arguments);
  if (takes_claim(arguments, pair))
    static_cast<T*>(arguments.table)[pair.entry] = static_cast<const T*>(arguments.picks)[pair.pick];
}

/// The chain's order changes from run to run, so floats are joined as doubles, where that hardly shows.
template <class T, class Total>
__global__ void join(const __grid_constant__ IndexingArguments arguments) {
  using enum ScalarOp;
  await_inputs();
  const Pair pair = find_pair(arguments);
  if (!takes_claim(arguments, pair)) return;
  T& entry = static_cast<T*>(arguments.table)[pair.entry];
  Total total = entry;
  for (uint32_t number = thread_index() + 1; number != 0; number = arguments.earlier_claims[number - 1]) {
    const Total pick = static_cast<const T*>(arguments.picks)[locate(arguments.walk, number - 1)[0]];
    switch (arguments.join) {
      case Add: total = apply({Add}, total, pick); break;
      case Mul: total = apply({Mul}, total, pick); break;
      case Max: total = apply({Max}, total, pick); break;
      default: total = apply({Min}, total, pick); break;
    }
  }
  entry = static_cast<T>(total);
}

/// Calls `visit.operator()<T>()` with a type of that size.
template <class Visit>
void with_bytes(int bytes, const Visit& visit) {
  switch (bytes) {
    case 1: return visit.template operator()<uint8_t>();
    case 2: return visit.template operator()<uint16_t>();
    case 4: return visit.template operator()<uint32_t>();
    default: return visit.template operator()<uint64_t>();
  }
}

}  // namespace

void launch_gather(const IndexingArguments& arguments, cudaStream_t stream) {
  with_bytes(arguments.element_bytes,
             [&]<class T> { launch_threads(gather<T>, arguments.walk.count, arguments, stream); });
}

void launch_claims(const IndexingArguments& arguments, cudaStream_t stream) {
  launch_threads(claim, arguments.walk.count, arguments, stream);
}

void launch_scatter(const IndexingArguments& arguments, cudaStream_t stream) {
  const uint32_t threads = arguments.walk.count;
  if (arguments.join == ScalarOp::Identity) {
    with_bytes(arguments.element_bytes, [&]<class T> { launch_threads(replace<T>, threads, arguments, stream); });
  } else if (arguments.element_bytes == sizeof(float)) {
    launch_threads(join<float, double>, threads, arguments, stream);
  } else {
    launch_threads(join<int64_t, int64_t>, threads, arguments, stream);
  }
}

}  // namespace tandem::cuda
