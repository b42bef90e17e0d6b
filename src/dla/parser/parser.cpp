#include "dla/parser/parser.h"

#include "dla/parser/limit.h"
#include "graph/tables.h"

namespace tandem::dla {
namespace parser {

std::string in_words(const Scope& scope) {
  std::string words = scope.since ? " from " + to_string(*scope.since) : "";
  if (scope.before) words += fmt::format("{} before {}", scope.since ? " and" : "", to_string(*scope.before));
  return words;
}

namespace {

struct Breach {
  const Limit* limit;
  Fault fault;
};

class Limits {
 public:
  Limits() {
    for (const Limit& limit : others) {
      if (limit.ops.empty()) general_.push_back(&limit);
      for (const std::string_view name : limit.ops) {
        std::vector<const Limit*>& listed = by_op_[name];
        if (listed.empty() || listed.back() != &limit) listed.push_back(&limit);
      }
    }
  }

  std::vector<Breach> breaches(const Reading& reading) const {
    std::vector<Breach> found;
    const auto apply = [&](const Limit* limit) {
      Finding finding = limit->scope.includes(reading.trt) ? limit->check(reading) : Finding();
      if (!finding) return;
      if (!finding->before) finding->before = limit->scope.before;
      found.push_back({limit, std::move(*finding)});
    };
    const bool is_standard = reading.node.domain.empty();
    if (is_standard) apply(&op);
    if (!found.empty()) return found;
    std::ranges::for_each(general_, apply);
    const auto listed = by_op_.find(reading.node.op);
    if (is_standard && listed != by_op_.end()) std::ranges::for_each(listed->second, apply);
    return found;
  }

  Limit op = op_limit();
  Limit boundary = boundary_limit();
  std::vector<Limit> others = table_of(type_limits, initializer_limits, attribute_limits, resize_limits, padding_limits,
                                       quantization_limits, opset_limits);

 private:
  std::vector<const Limit*> general_;
  std::unordered_map<std::string_view, std::vector<const Limit*>> by_op_;
};

const Limits& all_limits() {
  static const Limits limits;
  return limits;
}

/// The version that lifts one limit may have another, so each candidate is tried in turn.
std::optional<Version> first_to_accept(Reading reading, const Breach& breach) {
  for (std::optional<Version> candidate = breach.fault.before; candidate;) {
    reading.trt = *candidate;
    const std::vector<Breach> remaining = all_limits().breaches(reading);
    const auto obstacle = std::ranges::find_if(
        remaining, [&](const Breach& other) { return other.limit->is_fatal || !breach.limit->is_fatal; });
    if (obstacle == remaining.end()) return candidate;
    candidate = obstacle->fault.before;
  }
  return {};
}

Objection objection_to(const Limit& limit, const Fault& fault, Version trt) {
  const std::string message =
      fmt::format("{}, and the parser of TensorRT {} {}", fault.fact, to_string(trt), fault.limit);
  return {.attribute = fault.attribute,
          .reason = {std::string(limit.id), message},
          .accepted_from = fault.before,
          .is_fatal = limit.is_fatal};
}

Rule description_of(const Limit& limit) {
  return {.id = limit.id,
          .requirement = limit.requirement + (limit.is_fatal ? "" : " Otherwise the model parses, but is misread."),
          .remedy = limit.is_fatal
                        ? "Export or rewrite the node in a form that this parser takes."
                        : "Export it in an older opset or without that attribute, or TensorRT computes something else.",
          .scope = limit.scope,
          .sources = limit.sources,
          .confidence = limit.confidence};
}

}  // namespace
}  // namespace parser

std::vector<Objection> parser_objections(const Graph& graph, Version trt) {
  if (graph.parser != Parser::Onnx) return {};
  const parser::Limits& limits = parser::all_limits();
  std::vector<Objection> objections;
  const auto check_boundary = [&](const std::vector<std::string>& values, std::string_view role) {
    for (const std::string& value : values) {
      const parser::Finding finding = parser::boundary_fault(graph, value, role, trt);
      if (finding) objections.push_back(parser::objection_to(limits.boundary, *finding, trt));
    }
  };

  check_boundary(graph.inputs, "input");
  const parser::Model model(graph);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const parser::Reading reading{model, graph.nodes[index], trt};
    for (const parser::Breach& breach : limits.breaches(reading)) {
      Objection& objection = objections.emplace_back(parser::objection_to(*breach.limit, breach.fault, trt));
      objection.node = index;
      objection.accepted_from = parser::first_to_accept(reading, breach);
    }
  }
  check_boundary(graph.outputs, "output");
  return objections;
}

// Source: the first lines of operators.md on each branch of onnx/onnx-tensorrt, up to 10.1.
std::optional<int64_t> newest_documented_opset(Version trt) {
  if (trt < Version{8, 0}) return 11;
  if (trt < Version{8, 4}) return 13;
  if (trt < Version{10, 0}) return 17;
  return trt < Version{11, 0} ? std::optional<int64_t>(20) : std::nullopt;
}

std::vector<Rule> parser_rules() {
  const parser::Limits& limits = parser::all_limits();
  std::vector<Rule> rules{parser::description_of(limits.op), parser::description_of(limits.boundary)};
  std::ranges::transform(limits.others, std::back_inserter(rules), parser::description_of);
  return rules;
}

}  // namespace tandem::dla
