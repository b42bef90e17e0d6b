#include "report/html_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "report/check_json.h"
#include "report/check_views.h"
#include "report/compare_views.h"
#include "report/estimate_text.h"
#include "report/fix_views.h"
#include "report/next_step.h"
#include "report/words.h"

namespace tandem::report {
namespace {

/// Leads from the names of a check's nodes to their places in it.
class NodeIndex {
 public:
  explicit NodeIndex(const CheckResult& check) {
    for (size_t index = 0; index < check.nodes.size(); ++index) places_[check.nodes[index].name].push_back(index);
  }

  std::vector<size_t> operator()(const std::vector<std::string>& names) const {
    std::vector<size_t> indices;
    for (const std::string& name : names) {
      if (const auto found = places_.find(name); found != places_.end())
        indices.insert(indices.end(), found->second.begin(), found->second.end());
    }
    return indices;
  }

 private:
  /// The parts of a Caffe layer share its name, and need not stand together.
  std::unordered_map<std::string_view, std::vector<size_t>> places_;
};

/// Each tensor once, in the order of its first use.
class TensorTable {
 public:
  std::vector<size_t> add(const std::vector<NodeTensor>& tensors) {
    std::vector<size_t> indices;
    for (const NodeTensor& tensor : tensors) {
      const auto [place, is_new] = places_.emplace(tensor.name, list_.size());
      indices.push_back(place->second);
      if (!is_new) continue;
      list_.push_back({{"name", tensor.name},
                       {"type", tensor.type},
                       {"shape", or_null(tensor.shape)},
                       {"constant", tensor.is_constant}});
    }
    return indices;
  }

  /// Without those that no node reads or writes.
  std::vector<size_t> find(const std::vector<std::string>& names) const {
    std::vector<size_t> indices;
    for (const std::string& name : names) {
      if (const auto found = places_.find(name); found != places_.end()) indices.push_back(found->second);
    }
    return indices;
  }

  const Json& list() const { return list_; }

 private:
  std::unordered_map<std::string_view, size_t> places_;
  Json list_ = Json::array();
};

/// The lowering names a layer after the side of its node that it stands on. A LogSoftmax goes where its Log does.
bool stands_before_its_node(const InsertedLayer& layer) {
  return layer.name.starts_with("reshape_before_") || layer.name.starts_with("shuffle_before_") ||
         layer.op == "Softmax";
}

Json data_of(const DlaSubgraph& subgraph) {
  return {{"layers", counted(subgraph.layers, "layer")},
          {"share", percent(subgraph.mac_share)},
          {"bytes_in", bytes_of(subgraph.inputs)},
          {"bytes_out", bytes_of(subgraph.outputs)}};
}

Json data_of(const Advice& advice) { return {{"text", advice.text}, {"command", advice.command}}; }

Json estimate_data(const CheckResult& check) {
  if (!check.estimate) return {};
  const Estimate& estimate = *check.estimate;
  return {{"gpu_ms", rough(estimate.gpu_ms)},
          {"dla_ms", estimate.dla_ms ? Json(rough(*estimate.dla_ms)) : Json()},
          {"error", error_words(estimate)},
          {"judgement", estimate.dla_ms ? judgement(estimate, check.options.precision) : ""}};
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

/// What the text says between the verdict and the causes, besides the estimate.
std::vector<std::string> remarks_on(const CheckResult& check) {
  std::vector<std::string> remarks;
  const std::string caveats = caveat_lines(check, {});
  for (const auto line : std::views::split(caveats, '\n')) remarks.emplace_back(line.begin(), line.end());
  const auto add = [&](const std::string& heading, const std::vector<std::string>& notes) {
    remarks.push_back(first_line(heading));
    remarks.insert(remarks.end(), notes.begin(), notes.end());
  };
  add("", check.notes);
  if (check.cache) add(cache_text(check), check.cache->notes);
  if (check.learning) add(learning_text(check), check.learning->notes);
  std::erase(remarks, "");
  return remarks;
}

Json check_data(const CheckResult& check) {
  const NodeIndex indices_of(check);
  TensorTable tensors;
  Json nodes = Json::array();
  for (const CheckedNode& node : check.nodes) {
    nodes.push_back({{"name", node.name},
                     {"op", node.op},
                     {"device", word_for(node.site)},
                     {"subgraph", or_null(node.subgraph)},
                     {"uncertain", node.uncertain},
                     {"reasons", list_of(node.reasons, reason_object)},
                     {"inputs", tensors.add(node.inputs)},
                     {"outputs", tensors.add(node.outputs)}});
  }
  Json inserted = Json::array();
  for (const InsertedLayer& layer : check.inserted) {
    inserted.push_back({{"name", layer.name},
                        {"op", layer.op},
                        {"device", word_for(layer.site)},
                        {"subgraph", or_null(layer.subgraph)},
                        {"reasons", list_of(layer.reasons, reason_object)},
                        {"node", indices_of({layer.node}).at(0)},
                        {"before", stands_before_its_node(layer)},
                        {"input_shape", layer.input_shape},
                        {"output_shape", layer.output_shape}});
  }
  Json problems = Json::array();
  for (const Problem& problem : check.problems) {
    problems.push_back({{"id", problem.id},
                        {"message", problem.message},
                        {"remedy", problem.remedy},
                        {"rules", problem.rules},
                        {"nodes", indices_of(problem.nodes)}});
  }
  std::vector<std::string> refused;
  std::ranges::transform(check.rejections, std::back_inserter(refused), &Rejection::node);

  return {
      {"model", check.model.path.filename().empty() ? check.model.path.string() : check.model.path.filename().string()},
      {"target", check.target.description},
      {"precision", capitals_for(check.options.precision)},
      {"verdict", word_for(check.verdict)},
      {"summary", verdict_summary(check)},
      {"share_of", check.macs > 0 ? "MACs" : "layers"},
      {"estimate", estimate_data(check)},
      {"remarks", remarks_on(check)},
      {"problems", std::move(problems)},
      {"refused", indices_of(refused)},
      {"subgraphs", list_of(check.subgraphs, data_of)},
      {"nodes", std::move(nodes)},
      {"inserted", std::move(inserted)},
      {"tensors", tensors.list()},
      {"outputs", tensors.find(check.outputs)}};
}

/// Only the rules that something in these checks breaks.
Json rules_data(std::span<const RuleDescription> rules, std::initializer_list<const CheckResult*> checks) {
  std::set<std::string_view> broken;
  const auto note = [&](const auto& layers) {
    for (const auto& layer : layers) {
      for (const Reason& reason : layer.reasons) broken.insert(reason.rule);
    }
  };
  for (const CheckResult* check : checks) {
    note(check->nodes);
    note(check->inserted);
  }
  Json list = Json::array();
  for (const RuleDescription& rule : rules) {
    if (!broken.contains(rule.id)) continue;
    Json sources = Json::array();
    for (const auto& [title, address] : rule.sources) sources.push_back({{"title", title}, {"address", address}});
    list.push_back({{"id", rule.id},
                    {"requirement", rule.requirement},
                    {"remedy", rule.remedy},
                    {"confidence", word_for(rule.confidence)},
                    {"sources", std::move(sources)}});
  }
  return list;
}

Json layers_data(const CompareResult& result) {
  const NodeIndex indices_of(result.check);
  Json layers = Json::array();
  for (const LayerAccuracy& layer : result.layers) {
    layers.push_back({{"name", layer.name},
                      {"op", layer.op},
                      {"nodes", indices_of(layer.nodes)},
                      {"device", word_for(layer.device)},
                      {"precision", capitals_for(layer.precision)},
                      {"cosine", fmt::format("{:.6f}", layer.cosine)},
                      {"total_db", decibels(layer.sqnr_db)},
                      {"own_db", decibels(layer.own_sqnr_db)},
                      {"inherited_db", decibels(layer.inherited_sqnr_db)},
                      {"range", fmt::format("{:.3g}", layer.range)},
                      {"overflow", layer.overflow},
                      {"saturation", layer.saturation}});
  }
  return layers;
}

/// Control characters and invalid UTF-8 are spelt out as in the text views.
std::string printable_json(Json data) {
  std::vector<Json*> pending{&data};
  while (!pending.empty()) {
    Json& value = *pending.back();
    pending.pop_back();
    if (value.is_string()) value = printable(value.get_ref<const std::string&>());
    if (!value.is_structured()) continue;
    for (Json& member : value) pending.push_back(&member);
  }
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string page_data(const CheckResult& result, std::span<const RuleDescription> rules) {
  const NextStep next = next_step(result);
  return printable_json({{"command", "check"},
                         {"check", check_data(result)},
                         {"rules", rules_data(rules, {&result})},
                         {"next", {{"purpose", next.purpose}, {"command", next.command}}}});
}

std::string page_data(const FixResult& result, std::span<const RuleDescription> rules) {
  const NodeIndex indices_of(result.before);
  Json rewrites = Json::array();
  for (const AppliedRewrite& rewrite : result.rewrites) {
    rewrites.push_back({{"id", rewrite.id},
                        {"description", rewrite.description},
                        {"facts", facts_of(rewrite, {})},
                        {"nodes", indices_of(rewrite.nodes)}});
  }
  Json changes = Json::array();
  for (const IoChange& change : result.io_changes) changes.push_back(cells_of(change));
  const bool is_rejected = result.after.verdict == Verdict::Rejected;
  return printable_json({{"command", "fix"},
                         {"check", check_data(result.before)},
                         {"after", check_data(result.after)},
                         {"rules", rules_data(rules, {&result.before, &result.after})},
                         {"figures", before_and_after(result)},
                         {"rewrites_title", rewrites_title(result)},
                         {"rewrites", std::move(rewrites)},
                         {"io_changes", std::move(changes)},
                         {"proof", proof(result)},
                         {"verified", result.verification.tensors > 0},
                         {"parts", list_of(result.parts, json_of)},
                         {"cache", result.options.save_calib.string()},
                         {"notes", result.notes},
                         {"trtexec", is_rejected ? "" : engine_command(result.after)},
                         {"trtexec_standalone", standalone_command(result.after)}});
}

std::string page_data(const CompareResult& result, std::span<const RuleDescription> rules) {
  Json outputs = Json::array();
  for (const OutputAccuracy& output : result.outputs) outputs.push_back(cells_of(output));
  const bool has_cure = !precision_flags(result).empty();
  return printable_json({{"command", "compare"},
                         {"check", check_data(result.check)},
                         {"rules", rules_data(rules, {&result.check})},
                         {"passed", result.passed},
                         {"outcome", outcome_of(result, {})},
                         {"outputs", std::move(outputs)},
                         {"layers", layers_data(result)},
                         {"first_bad_layer", or_null(result.first_bad_layer)},
                         {"fp16_layers", has_cure ? result.mixed->layers : std::vector<size_t>()},
                         {"advice", list_of(advice_for(result), data_of)},
                         {"notes", result.notes}});
}

}  // namespace tandem::report
