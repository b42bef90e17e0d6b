#include "engine/shape_ranges.h"

#include <algorithm>

#include "graph/inference.h"

namespace tandem {
namespace {

/// The graph's inputs alone, with `shapes` bound.
Graph bound_inputs(const Graph& graph, const InputShapes& shapes) {
  Graph inputs{.inputs = graph.inputs};
  for (const std::string& name : graph.inputs) inputs.values[name] = graph.value(name);
  bind_shapes(inputs, shapes);
  return inputs;
}

/// The first of the candidates that is wholly known.
std::optional<Shape> first_static(std::initializer_list<const Graph*> candidates, const std::string& input) {
  for (const Graph* graph : candidates) {
    if (graph->value(input).has_static_shape()) return graph->shape(input);
  }
  return std::nullopt;
}

Shape with_ones(Shape shape) {
  std::ranges::replace(shape, kDynamic, 1);
  return shape;
}

bool has_dynamic_batch(const Value& input) {
  return input.shape && !input.shape->empty() && input.shape->front() == kDynamic;
}

/// The batch of an engine that serves only one.
int64_t fixed_batch(const std::vector<ShapeRange>& ranges) {
  return ranges.empty() || ranges.front().max.empty() ? 1 : ranges.front().max.front();
}

void serve_fixed_batch(EngineInfo& info, int64_t max_batch, std::vector<std::string>& notes) {
  const int64_t batch = fixed_batch(info.ranges);
  if (max_batch == batch) return;
  if (batch != 1) invalid("the model is fixed to batch {}, not {}. Export it with a dynamic batch.", batch, max_batch);
  info.max_sequential_batch = max_batch;
  notes.emplace_back(
      "The model is fixed to batch 1, so the samples of a batch run one after the other. A model exported "
      "with a dynamic batch runs them together.");
}

void require_consistent(const ShapeRange& range, std::optional<int64_t> max_batch) {
  if (max_batch && range.max[0] != *max_batch) {
    invalid("--maxBatch is {}, but --maxShapes makes '{}' {}. Give one of the two.", *max_batch, range.input,
            to_string(range.max));
  }
  if (!range.opt.empty() && range.opt[0] > range.max[0]) {
    invalid("'{}' is given as {}, which is over the maximum batch of {}. Check the shape and batch flags.", range.input,
            to_string(range.opt), range.max[0]);
  }
  if (!is_within(range.opt, range)) {
    invalid("for '{}', the minimum {}, the optimum {} and the maximum {} are out of order. Check the shape flags.",
            range.input, to_string(range.min), to_string(range.opt), to_string(range.max));
  }
}

void require_in_range(const ShapeRange& range, const Shape& shape) {
  if (is_within(shape, range)) return;
  if (range.min == range.max) {
    invalid("the engine was built for '{}' as {}, not {}. Build it again with --minShapes and --maxShapes.",
            range.input, to_string(range.max), to_string(shape));
  }
  invalid("the engine serves '{}' from a minimum of {} to a maximum of {}, not {}. Build it again with a wider range.",
          range.input, to_string(range.min), to_string(range.max), to_string(shape));
}

void apply_batch(const EngineInfo& info, int64_t batch, Workload& workload) {
  const auto require_between = [&](int64_t least, int64_t most) {
    if (batch > most) {
      invalid("batch {} is over the engine's maximum of {}. Build it again with --maxBatch={}.", batch, most, batch);
    }
    if (batch < least) {
      invalid(
          "the engine was built for batch {}{}, not {}. Build it again with --maxBatch={} to serve every batch up to "
          "that.",
          least, least == most ? "" : fmt::format(" to {}", most), batch, most);
    }
  };

  bool open = false;
  for (const ShapeRange& range : info.ranges) {
    if (range.max.empty() || range.min[0] == range.max[0]) continue;
    require_between(range.min[0], range.max[0]);
    workload.shapes[range.input][0] = batch;
    open = true;
  }
  if (open) return;
  const int64_t fixed = fixed_batch(info.ranges);
  require_between(fixed, multiply_dimensions(fixed, info.max_sequential_batch));
  workload.repeats = batch / fixed;
}

}  // namespace

void set_shape_ranges(EngineInfo& info, const Graph& graph, const BuildOptions& options, const RunShapes& run,
                      std::vector<std::string>& notes) {
  const Graph least = bound_inputs(graph, options.min_shapes);
  const Graph best = bound_inputs(graph, options.opt_shapes);
  const Graph most = bound_inputs(graph, options.max_shapes);
  const Graph running = bound_inputs(graph, run.shapes);
  const std::optional<int64_t> max_batch = options.max_batch ? options.max_batch : run.batch;
  if (max_batch && (*max_batch < 1 || *max_batch > limits::kElements))
    invalid("a batch cannot be {}. Give one from 1 to 2^48.", *max_batch);

  for (const std::string& name : graph.inputs) {
    const Value& input = graph.value(name);
    const bool batched = max_batch && has_dynamic_batch(input);
    const std::optional<Shape> given = first_static({&best, &running, &most, &least}, name);
    if (!given && !input.shape) invalid("the input '{}' has no shape. Give it one with --shapes.", name);
    if (!given && std::ranges::count(*input.shape, kDynamic) > (batched ? 1 : 0)) {
      notes.push_back(
          fmt::format("The input '{}' is {}, and no shape was given, so its dynamic dimensions are 1. "
                      "Set them with --shapes.",
                      name, to_string(*input.shape)));
    }

    ShapeRange range{.input = name, .opt = given ? *given : with_ones(*input.shape)};
    if (batched && !given) range.opt[0] = std::min(run.batch.value_or(1), *max_batch);
    const std::optional<Shape> min = first_static({&least}, name);
    const std::optional<Shape> max = first_static({&most}, name);
    range.min = min.value_or(range.opt);
    range.max = max.value_or(range.opt);
    if (has_dynamic_batch(input) && !min && (batched || max)) range.min[0] = 1;
    if (batched && !max) range.max[0] = *max_batch;
    require_consistent(range, batched ? options.max_batch : std::nullopt);
    info.ranges.push_back(std::move(range));
  }

  const bool any_dynamic_batch =
      std::ranges::any_of(graph.inputs, [&](const auto& name) { return has_dynamic_batch(graph.value(name)); });
  if (max_batch && !any_dynamic_batch) serve_fixed_batch(info, *max_batch, notes);
}

bool is_within(const Shape& shape, const ShapeRange& range) {
  return std::ranges::equal(range.min, shape, std::less_equal<>()) &&
         std::ranges::equal(shape, range.max, std::less_equal<>());
}

InputShapes corner(const std::vector<ShapeRange>& ranges, Shape ShapeRange::* which) {
  InputShapes shapes;
  for (const ShapeRange& range : ranges) shapes[range.input] = range.*which;
  return shapes;
}

InputShapes fixed_dimensions(const std::vector<ShapeRange>& ranges) {
  InputShapes shapes;
  for (const ShapeRange& range : ranges) {
    std::ranges::transform(range.min, range.max, std::back_inserter(shapes[range.input]),
                           [](int64_t least, int64_t most) { return least == most ? least : kDynamic; });
  }
  return shapes;
}

Workload choose_workload(const Engine& engine, const RunShapes& run) {
  // The ranges judge the dimensions, so that a refusal names them; binding only resolves names and symbols.
  Graph open = bound_inputs(engine.graph, {});
  for (const ShapeRange& range : engine.info.ranges) {
    open.values[range.input].shape = Shape(range.max.size(), kDynamic);
  }
  bind_shapes(open, run.shapes);

  Workload workload;
  std::optional<int64_t> batch = run.batch;
  for (const ShapeRange& range : engine.info.ranges) {
    Shape& shape = workload.shapes[range.input] = open.shape(range.input);
    // An engine that runs samples in turn takes its batch from a shape; any other must agree with --batch.
    const auto is_batch_axis = [&] {
      if (engine.info.max_sequential_batch > 1) return range.max[0] == 1;
      return batch && range.min[0] != range.max[0];
    };
    if (!shape.empty() && shape[0] != kDynamic && is_batch_axis()) {
      if (batch && *batch != shape[0]) {
        invalid("--shapes gives '{}' a batch of {}, but the run has {}. Give one batch.", range.input, shape[0],
                *batch);
      }
      batch = std::exchange(shape[0], kDynamic);
    }
    std::ranges::transform(shape, range.opt, shape.begin(),
                           [](int64_t asked, int64_t opt) { return asked == kDynamic ? opt : asked; });
    require_in_range(range, shape);
  }
  if (batch) apply_batch(engine.info, *batch, workload);
  return workload;
}

}  // namespace tandem
