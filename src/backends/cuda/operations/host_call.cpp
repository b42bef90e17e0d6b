#include "backends/cuda/operations/lowering.h"
#include "backends/cuda/runtime/staging.h"

namespace tandem::cuda {
namespace {

/// A round trip through the host that a graph can hold: the driver calls back when the inputs have arrived.
class HostTrip {
 public:
  HostTrip(Context& context, const HostCall& call) : run_(call.run), failure_(context.host_failure) {
    for (const View& view : call.inputs) inputs_.push_back(stage(context, view, downloads_));
    for (const View& view : call.outputs) outputs_.push_back(stage(context, view, uploads_));
  }

  void enqueue(const Queue& queue) {
    for (const Staging& input : downloads_) input.download(queue);
    TANDEM_CHECK(cudaLaunchHostFunc(queue.stream(), [](void* self) { static_cast<HostTrip*>(self)->run(); }, this));
    for (const Staging& output : uploads_) output.upload(queue);
  }

 private:
  static Tensor stage(Context& context, const View& view, std::vector<Staging>& stagings) {
    const Staging& staging = stagings.emplace_back(view, context.address(view));
    return Tensor::borrowing(view.type, view.shape, staging.host_bytes().data());
  }

  /// On a thread of the driver's, which no exception may reach. A graph cannot be stopped, so after a failure the
  /// later kernels run on stale data; that is safe, because they check every index that they take from data.
  void run() noexcept {
    if (failure_) return;
    try {
      run_(inputs_, outputs_);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  decltype(HostCall::run) run_;
  std::exception_ptr& failure_;
  std::vector<Staging> downloads_;
  std::vector<Staging> uploads_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

}  // namespace

Routine lower(Context& context, const HostCall& call) {
  return {
      .launches = {[trip = std::make_shared<HostTrip>(context, call)](const Queue& queue) { trip->enqueue(queue); }}};
}

}  // namespace tandem::cuda
