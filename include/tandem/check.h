#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tandem/model.h"

namespace tandem {

struct CheckOptions {
  InputShapes shapes;
  TargetOptions target;
  Precision precision = Precision::Fp16;
  std::filesystem::path calib;  ///< A calibration cache, for INT8.
  /// Files that `board` saved. What they show for the same DLA, TensorRT and precision outweighs the rules.
  std::vector<std::filesystem::path> records;
};

/// Where the model as a whole runs: all of it on the DLA, some of it, or none; or TensorRT does not read it.
enum class Verdict : uint8_t { Dla, Mixed, Gpu, Rejected };

/// Where a node ends up. A folded node never runs: its result follows from weights and shapes, no output depends on
/// it, or it is a reshape that cancels out.
enum class Site : uint8_t { Dla, Gpu, Folded };

/// One rule that keeps a node off the DLA.
struct Reason {
  std::string rule;     ///< An id from docs/dla-rules.md.
  std::string message;  ///< One sentence, with the offending value and the limit.

  bool operator==(const Reason&) const = default;
};

/// A root cause: one thing to change, however many nodes it keeps off the DLA.
struct Problem {
  std::string id;  ///< The rule's id, where one rule is the cause.
  std::string message;
  std::string remedy;
  std::vector<std::string> rules;  ///< The ids of the rules whose symptoms it groups.
  std::vector<std::string> nodes;  ///< Where the symptoms are.
};

/// What TensorRT's ONNX parser refuses.
struct Rejection {
  std::string node;       ///< Empty if it is an input or output of the model.
  std::string attribute;  ///< The attribute or input at fault. Empty if it is the op itself.
  Reason reason;
};

/// The board and software that a prediction was made for, with the defaults filled in.
struct CheckedTarget {
  std::string board;
  std::string jetpack;  ///< Empty if TensorRT was chosen by its own version.
  std::string trt;
  int trt_major = 0;
  int trt_minor = 0;
  int dla_cores = 0;
  std::string description;  ///< "AGX Orin, JetPack 6.2 (TensorRT 10.3)".
};

/// A tensor that a node reads or writes.
struct NodeTensor {
  std::string name;
  std::string type;            ///< "float32", "int64", ...
  std::optional<Shape> shape;  ///< Empty if even the rank is unknown.
  bool is_constant = false;    ///< A weight, or what follows from weights and shapes.
};

/// A node of the user's model.
struct CheckedNode {
  std::string name;
  std::string op;
  Site site = Site::Folded;
  std::optional<size_t> subgraph;  ///< For a node on the DLA: its subgraph, counted from 0 in running order.
  std::vector<Reason> reasons;     ///< Every rule that it breaks: the DLA's if it is on the GPU, and the parser's.
  bool uncertain = false;          ///< It is on the GPU only because tandem cannot tell if the DLA takes it.
  std::vector<NodeTensor> inputs;
  std::vector<NodeTensor> outputs;
};

/// A layer that runs although the model has no node for it.
struct InsertedLayer {
  std::string name;
  std::string op;    ///< "Shuffle", or the ONNX op that it computes.
  std::string node;  ///< The node for which TensorRT made it.
  Shape input_shape;
  Shape output_shape;
  Site site = Site::Gpu;
  std::optional<size_t> subgraph;
  std::vector<Reason> reasons;
};

/// A layer that TensorRT's parser makes and that computes nothing at run time. TensorRT warns about it all the same.
struct BuildTimeLayer {
  std::string op;  ///< TensorRT's word: "Constant", "Shape", "Gather", ...
  std::string node;
};

/// A tensor that enters or leaves a DLA subgraph.
struct Crossing {
  std::string tensor;
  Shape shape;
  uint64_t bytes = 0;  ///< In the build's precision, without the DLA's padding.
};

/// How a calibration cache suits the model.
struct CacheReview {
  std::string header;
  size_t entries = 0;
  size_t needed = 0;                 ///< The tensors that a layer holds in INT8.
  std::vector<std::string> missing;  ///< Those of them that have no scale, in running order.
  bool is_foreign = false;           ///< It seems to be for another model.
  std::vector<std::string> notes;
};

/// One DLA loadable.
struct DlaSubgraph {
  std::string first_node;
  std::string last_node;
  size_t layers = 0;
  double mac_share = 0;
  std::vector<Crossing> inputs;
  std::vector<Crossing> outputs;
};

/// The time for one batch on the board at its highest clocks, by the model that docs/latency.md describes.
struct Estimate {
  /// One term of the model.
  struct Part {
    std::string name;
    double ms = 0;
  };

  double gpu_ms = 0;                  ///< Built for the GPU alone.
  std::optional<double> dla_ms;       ///< Built as predicted, with its GPU layers. Empty if nothing is on the DLA.
  double gpu_busy_ms = 0;             ///< The part of `dla_ms` in which the GPU works.
  std::optional<double> dla_int8_ms;  ///< For an FP16 build, `dla_ms` of the same placement in INT8.
  /// Nine in ten published timings are within this factor of an estimate that was made without them.
  double error_factor = 1;
  std::vector<Part> gpu_parts;  ///< They add up to `gpu_ms`.
  std::vector<Part> dla_parts;  ///< They add up to `dla_ms`.

  /// Built as predicted, whether or not anything is on the DLA.
  double ms() const { return dla_ms.value_or(gpu_ms); }
};

/// What `check` took from the records of a real board.
struct Learning {
  size_t nodes_seen = 0;              ///< The nodes that a record shows, themselves or by one like them.
  std::vector<std::string> moved;     ///< The nodes that the rules alone would place elsewhere.
  std::optional<double> measured_ms;  ///< Set if a record is of this very model and board.
  std::vector<std::string> notes;     ///< Why a record was not used.
};

/// For a rejected model, the placement is the one that it would have if the parser took it.
struct CheckResult {
  ModelFile model;
  ModelFormat format = ModelFormat::Onnx;
  std::vector<std::filesystem::path> data_files;  ///< The further files that its weights came from.
  CheckOptions options;
  CheckedTarget target;
  InputShapes input_shapes;  ///< As they were checked.
  std::vector<std::string> inputs_of_unknown_rank;
  std::vector<std::string> outputs;
  /// For a model in an older format: what stands between it and this TensorRT. The verdict disregards that.
  std::vector<std::string> notes;

  Verdict verdict = Verdict::Gpu;
  std::vector<Rejection> rejections;
  /// For a rejected model, the board's first later JetPack that parses it and keeps the DLA. Empty if there is none.
  std::string accepting_jetpack;
  std::vector<DlaSubgraph> subgraphs;  ///< In running order.
  size_t gpu_layers = 0;
  double macs = 0;
  double dla_mac_share = 0;        ///< From 0 to 1. With no `macs`, this and each subgraph's share are of the layers.
  std::vector<CheckedNode> nodes;  ///< In running order.
  std::vector<InsertedLayer> inserted;
  std::vector<BuildTimeLayer> build_time_layers;
  std::vector<Problem> problems;     ///< The most urgent first.
  std::optional<Estimate> estimate;  ///< Empty for a model that is rejected, or whose input shapes are open.
  std::optional<CacheReview> cache;
  std::optional<Learning> learning;  ///< Set if the options name records.
};

/// Predicts where TensorRT runs each node of a model when it is asked for the DLA with GPU fallback.
/// Throws InvalidInput if the model cannot be read or the target does not exist.
CheckResult check(const ModelFile& model, const CheckOptions& options = {});

}  // namespace tandem
