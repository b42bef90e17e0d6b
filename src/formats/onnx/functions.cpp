#include "formats/onnx/functions.h"

#include <onnx/inliner/inliner.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "graph/errors.h"
#include "graph/host_memory.h"
#include "graph/limits.h"

namespace tandem {
namespace {

using FunctionId = std::tuple<std::string, std::string, std::string>;
using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

FunctionId id_of(const onnx::FunctionProto& function) {
  return {function.domain(), function.name(), function.overload()};
}
FunctionId callee_of(const onnx::NodeProto& node) { return {node.domain(), node.op_type(), node.overload()}; }

constexpr size_t kLargestGrowth = size_t{2} << 30;

void require_few_nodes(size_t count) {
  if (count > limits::kNodes)
    refuse("its functions expand to more than {} nodes, which is the limit. Split the model.", limits::kNodes);
}

[[noreturn]] void too_deep() {
  invalid("its functions call themselves, or nest more than {} deep. Export it without functions.", limits::kNesting);
}

/// Works out how large a model would be once inlined, without inlining it.
class Expansion {
 public:
  explicit Expansion(const onnx::ModelProto& model) {
    for (const onnx::FunctionProto& function : model.functions()) {
      functions_[id_of(function)].proto = &function;
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by limits::kNesting.
  size_t count_nodes(const Nodes& nodes, size_t depth) {
    if (depth > limits::kNesting) too_deep();
    size_t count = 0;
    for (const onnx::NodeProto& node : nodes) {
      ++count;
      for (const onnx::AttributeProto& attribute : node.attribute()) {
        if (attribute.has_g()) count += count_nodes(attribute.g().node(), depth + 1);
      }
      const auto callee = functions_.find(callee_of(node));
      if (callee != functions_.end()) {
        Function& function = callee->second;
        if (!function.nodes) function.nodes = count_nodes(function.proto->node(), depth + 1);
        count += *function.nodes;
      }
      require_few_nodes(count);
    }
    return count;
  }

 private:
  struct Function {
    const onnx::FunctionProto* proto = nullptr;
    std::optional<size_t> nodes;
  };

  std::map<FunctionId, Function> functions_;
};

/// Those in the bodies of control flow too.
// NOLINTNEXTLINE(misc-no-recursion): bounded by limits::kNesting.
void for_each_node(Nodes& nodes, const std::function<void(onnx::NodeProto&)>& visit) {
  for (onnx::NodeProto& node : nodes) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) for_each_node(*attribute.mutable_g()->mutable_node(), visit);
    }
    visit(node);
  }
}

/// The inliner skips a function of another opset, although ONNX requires its ops to mean the same in the model's.
void adopt_opsets(onnx::FunctionProto& function, const onnx::ModelProto& model) {
  for (onnx::OperatorSetIdProto& own : *function.mutable_opset_import()) {
    for (const onnx::OperatorSetIdProto& shared : model.opset_import()) {
      if (own.domain() == shared.domain()) own.set_version(shared.version());
    }
  }
}

void add_default_attributes(onnx::NodeProto& call, const onnx::FunctionProto& function) {
  for (const onnx::AttributeProto& fallback : function.attribute_proto()) {
    const auto given = std::ranges::find(call.attribute(), fallback.name(), &onnx::AttributeProto::name);
    if (given == call.attribute().end()) *call.add_attribute() = fallback;
  }
}

struct Size {
  size_t nodes = 0;
  size_t bytes = 0;
  size_t references = 0;  ///< To the attributes of a call.
};

Size size_of_nodes(Nodes& nodes) {
  Size size;
  for (const onnx::NodeProto& node : nodes) size.bytes += node.SpaceUsedLong();
  for_each_node(nodes, [&](onnx::NodeProto& node) {
    ++size.nodes;
    size.references += std::ranges::count_if(node.attribute(), &onnx::AttributeProto::has_ref_attr_name);
  });
  return size;
}

/// A call becomes a copy of the function, with a copy of an attribute for each reference. As an attribute may be
/// weights or a whole graph, this grows in ways that `Expansion` cannot foresee.
void add_growth(Size& growth, onnx::NodeProto& call, const Size& function) {
  Size largest;
  for (onnx::AttributeProto& attribute : *call.mutable_attribute()) {
    largest.bytes = std::max(largest.bytes, attribute.SpaceUsedLong());
    if (attribute.has_g())
      largest.nodes = std::max(largest.nodes, size_of_nodes(*attribute.mutable_g()->mutable_node()).nodes);
  }
  growth.nodes += function.nodes + function.references * largest.nodes;
  growth.bytes += function.bytes + function.references * largest.bytes;
  require_few_nodes(growth.nodes);
  if (growth.bytes > kLargestGrowth)
    refuse("its functions expand to more than 2 GiB, which is the limit. Export it without functions.");
}

/// ONNX's inliner ignores the defaults of attributes, so each call must be given them first. What an inner call lacks
/// is known only once the outer one is inlined. So the inliner does one level at a time, with inner calls hidden.
void inline_level_by_level(onnx::ModelProto& model) {
  const std::string hidden = "\x01";
  auto functions = model.functions();
  std::map<FunctionId, const onnx::FunctionProto*> by_id;
  for (const onnx::FunctionProto& function : functions) by_id[id_of(function)] = &function;
  std::map<const onnx::FunctionProto*, Size> sizes;
  for (onnx::FunctionProto& function : functions) {
    sizes[&function] = size_of_nodes(*function.mutable_node());
    adopt_opsets(function, model);
    for_each_node(*function.mutable_node(), [&](onnx::NodeProto& node) {
      if (by_id.contains(callee_of(node))) node.mutable_domain()->insert(0, hidden);
    });
  }

  for (size_t level = 0;; ++level) {
    bool has_calls = false;
    Size growth;
    for_each_node(*model.mutable_graph()->mutable_node(), [&](onnx::NodeProto& node) {
      if (node.domain().starts_with(hidden)) node.mutable_domain()->erase(0, hidden.size());
      const auto callee = by_id.find(callee_of(node));
      if (callee == by_id.end()) return;
      add_default_attributes(node, *callee->second);
      add_growth(growth, node, sizes.at(callee->second));
      has_calls = true;
    });
    if (!has_calls) return;
    if (level == limits::kNesting) too_deep();
    require_memory("inlining its functions", 2 * growth.bytes, free_host_memory());
    *model.mutable_functions() = functions;
    onnx::inliner::InlineLocalFunctions(model);
  }
}

}  // namespace

void inline_local_functions(onnx::ModelProto& model) {
  if (model.functions().empty()) return;
  Expansion(model).count_nodes(model.graph().node(), 0);
  try {
    inline_level_by_level(model);
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    invalid("its functions are malformed: {}. Export the model again.", error.what());
  }
}

}  // namespace tandem
