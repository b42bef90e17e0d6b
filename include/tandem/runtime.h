#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tandem/exec.h"

// Running a model from a program of your own. docs/cpp.md has an example.
namespace tandem::runtime {

/// The element type that a C++ type stores. Unknown if it stores none.
template <class T>
consteval DataType data_type_of() {
  using enum DataType;
  if (std::is_same_v<T, float>) return Float32;
  if (std::is_same_v<T, double>) return Float64;
  if (std::is_same_v<T, bool>) return Bool;
  if (!std::is_integral_v<T>) return Unknown;
  const bool is_signed = std::is_signed_v<T>;
  if (sizeof(T) == 1) return is_signed ? Int8 : UInt8;
  if (sizeof(T) == 2) return is_signed ? Int16 : UInt16;
  if (sizeof(T) == 4) return is_signed ? Int32 : UInt32;
  return is_signed ? Int64 : UInt64;
}

/// An input or output in a context's own memory, dense and row-major.
struct Binding {
  std::string name;
  DataType type = DataType::Unknown;
  Shape shape;
  std::span<std::byte> bytes;

  /// Throws InvalidInput unless T is the element type. Halves are reached through `bytes`.
  template <class T>
  std::span<T> elements() const {
    require_type(data_type_of<std::remove_const_t<T>>());
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  void require_type(DataType wanted) const;
};

/// Where an engine's contexts run.
struct HostOptions {
  BackendChoice backend = BackendChoice::CudaIfPresent;
  int cpu_threads = 0;  ///< Of each context. 0 is one for each processor.
};

/// An engine's kernels at one set of shapes, with all the memory that they need. Write the inputs, run, read the
/// outputs. One thread at a time may use a context; any number of contexts may run at once. It may outlive its engine.
class Context {
 public:
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// In the model's order. They keep their place and their values from run to run.
  const std::vector<Binding>& inputs() const;
  /// The results of the last run, valid until the next. Behind a NonMaxSuppression the shapes are that run's too.
  const std::vector<Binding>& outputs() const;
  /// These throw InvalidInput, with the names that there are, for any other.
  const Binding& input(std::string_view name) const;
  const Binding& output(std::string_view name) const;

  void run();

 private:
  friend class Engine;
  struct State;
  explicit Context(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// A model that is ready to run. Copies share it, and any thread may call any of these at any time.
/// They throw InvalidInput for bad options and files, and Refusal for a model that cannot be built or run.
class Engine {
 public:
  /// A model with dynamic inputs, for which the options give no shapes, is built for those of each new context.
  /// `save`, `info` and `notes` are then about the latest.
  static Engine build(const ModelFile& model, const BuildOptions& options = {}, const HostOptions& host = {});
  static Engine load(const std::filesystem::path& path, const HostOptions& host = {});
  /// With the kernels that its contexts have chosen so far, which spares the next process their timing.
  void save(const std::filesystem::path& path) const;

  EngineInfo info() const;
  const std::vector<std::string>& input_names() const;
  const std::vector<std::string>& output_names() const;
  /// What plays the GPU, as in "CUDA (Orin)".
  std::string backend() const;
  /// What the user should know but need not act on, such as that a precision is emulated.
  std::vector<std::string> notes() const;

  Context make_context(const RunShapes& shapes = {}) const;

 private:
  struct State;
  explicit Engine(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace tandem::runtime
