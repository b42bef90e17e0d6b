#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <variant>

#include "tandem/model.h"

namespace tandem {

/// What becomes of the precisions that are asked for single layers. As in trtexec, by default they are ignored.
enum class PrecisionConstraints : uint8_t { None, Prefer, Obey };

/// How to build an engine. None of it applies to an engine that is loaded.
struct BuildOptions {
  bool fp16 = false;
  bool int8 = false;
  std::filesystem::path calib;                        ///< The scales for INT8.
  std::map<std::string, Precision> layer_precisions;  ///< By node. A name may have one `*`.
  PrecisionConstraints precision_constraints = PrecisionConstraints::None;
  std::optional<int> dla_core;  ///< Places what it can on the emulated DLA, and implies FP16.
  bool allow_gpu_fallback = false;
  std::set<std::string> gpu_layers;  ///< Nodes to keep off the DLA.
  TargetOptions target;
  InputShapes min_shapes;
  InputShapes opt_shapes;
  InputShapes max_shapes;
  std::optional<int64_t> max_batch;
};

/// Which of the shapes that an engine serves to run. What is left out is the optimum.
struct RunShapes {
  InputShapes shapes;
  std::optional<int64_t> batch;
};

/// What plays the GPU.
enum class BackendChoice : uint8_t { CudaIfPresent, Cpu, Cuda };

/// Timing goes on until each stream has reached both the iterations and the duration.
struct TimingOptions {
  int64_t iterations = 10;
  double warm_up_ms = 200;
  double duration_s = 3;
  /// Otherwise records stop at 200,000, so that the fastest models do not fill the memory.
  bool record_all = false;
};

inline constexpr int kMaxStreams = 64;

struct ExecOptions {
  ModelFile model;  ///< Either this or `load_engine`.
  std::filesystem::path load_engine;
  std::filesystem::path save_engine;
  BuildOptions build;
  /// Keeps the kernels that timing has chosen, for any model. It is read if it is there, and then added to.
  std::filesystem::path timing_cache;

  bool skip_inference = false;
  BackendChoice backend = BackendChoice::CudaIfPresent;
  int cpu_threads = 0;  ///< Of each stream. 0 shares all processors among them.
  int streams = 1;      ///< Runs at a time, each with its own memory.
  RunShapes run;
  std::map<std::string, std::filesystem::path> input_files;  ///< Raw tensors by name. Other inputs are random.
  TimingOptions timing;
  bool profile = false;
  bool keep_outputs = false;
  /// Files that the caller goes on to write. One that would replace a file of the run is refused before the work.
  std::vector<std::filesystem::path> reports;
};

/// The shapes that an engine serves for one input.
struct ShapeRange {
  std::string input;
  Shape min;
  Shape opt;
  Shape max;
};

/// What an engine was built from and for.
struct EngineInfo {
  struct Dla {
    int core = 0;
    std::string board;
    std::string trt;
    std::string description;  ///< "AGX Orin, JetPack 6.2 (TensorRT 10.3)".
    size_t subgraphs = 0;
  };

  std::string built_by;  ///< tandem's version.
  std::string model_name;
  uint64_t model_fingerprint = 0;   ///< Of the model's nodes and weights.
  uint64_t scales_fingerprint = 0;  ///< Of the INT8 scales that it was given, if any.
  uint64_t layers_fingerprint = 0;  ///< Of the precisions and devices asked for single layers, if any.
  Precision precision = Precision::Fp32;
  std::optional<Dla> dla;
  std::vector<ShapeRange> ranges;  ///< In the order of the inputs.
  /// For a model fixed to batch 1: up to this many samples are served, one after the other.
  int64_t max_sequential_batch = 1;
};

/// Nodes that run as one.
struct LayerInfo {
  std::string name;
  std::string op;
  Device device = Device::Gpu;
  Precision precision = Precision::Fp32;
  bool is_emulated = false;          ///< On the DLA, or in INT8 where no back end that has it ran.
  std::vector<std::string> origins;  ///< The model's nodes. Empty for a layer that only converts a tensor.
  std::vector<Shape> output_shapes;
  double total_ms = 0;  ///< Over the profiled runs.
  double median_ms = 0;
};

/// An input or output of a run.
struct TensorInfo {
  std::string name;
  std::string type;  ///< "float32", "int64", ...
  Shape shape;
  std::variant<std::vector<float>, std::vector<int64_t>> values;  ///< Row-major; only for outputs that were kept.
};

struct Iteration {
  double start_ms = 0;  ///< Since timing began.
  double upload_ms = 0;
  double compute_ms = 0;
  double download_ms = 0;

  double latency_ms() const { return upload_ms + compute_ms + download_ms; }
};

struct Timing {
  int64_t count = 0;  ///< Over all streams.
  double wall_ms = 0;
  std::vector<Iteration> iterations;  ///< In the order of their starts.
  int streams = 1;
};

struct ExecResult {
  std::vector<std::string> notes;  ///< What the user should know but need not act on.
  EngineInfo engine;
  size_t weight_bytes = 0;
  std::filesystem::path saved_engine;
  std::vector<LayerInfo> layers;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;

  // The rest stays empty if inference is skipped.
  std::string backend;
  size_t arena_bytes = 0;
  Timing timing;
  int64_t profiled_runs = 0;
};

/// Builds or loads an engine, and saves, runs and times it, as trtexec does.
/// Throws InvalidInput for bad options and files, and Refusal for a model that cannot be built or run.
ExecResult exec(const ExecOptions& options);

}  // namespace tandem
