#include "formats/caffe/net.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <map>
#include <ranges>

#include "formats/caffe/weights.h"
#include "formats/file_kind.h"
#include "formats/protobuf_file.h"
#include "graph/edit_distance.h"
#include "graph/limits.h"
#include "graph/strings.h"
#include "system/files.h"

namespace tandem::caffe {
namespace {

namespace pb = google::protobuf;

/// Keeps the first fault. An unknown field is none, since most are for training, unless it is so like a setting that
/// it must be a slip or a fork's variant of that.
class FirstFault : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, int column, absl::string_view message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, std::string(message));
  }

  void RecordWarning(int line, int column, absl::string_view message) override {
    // Message type "TYPE" has no field named "FIELD".
    std::vector<std::string> parts;
    for (const auto part : std::views::split(message, '"')) parts.emplace_back(part.begin(), part.end());
    if (parts.size() != 5) return;
    const pb::Descriptor* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(parts[1]);
    const std::string& unknown = parts[3];
    if (!type || unknown.ends_with("_param")) return;
    for (int index = 0; index < type->field_count(); ++index) {
      const std::string known(type->field(index)->name());
      if (edit_distance(unknown, known) <= (std::min(unknown.size(), known.size()) > 6 ? 2 : 1) && unknown != "diff")
        RecordError(line, column, fmt::format("'{}' is no field of Caffe, but '{}' is.", unknown, known));
    }
  }

  std::string text;
};

std::string newer_name(schema::OldLayer::Type type) {
  using Old = schema::OldLayer;
  static const std::map<Old::Type, std::string> irregular = {{Old::ABSVAL, "AbsVal"},
                                                             {Old::ARGMAX, "ArgMax"},
                                                             {Old::BNLL, "BNLL"},
                                                             {Old::HDF5_DATA, "HDF5Data"},
                                                             {Old::HDF5_OUTPUT, "HDF5Output"},
                                                             {Old::LRN, "LRN"},
                                                             {Old::MVN, "MVN"},
                                                             {Old::RELU, "ReLU"},
                                                             {Old::SOFTMAX_LOSS, "SoftmaxWithLoss"},
                                                             {Old::TANH, "TanH"}};
  if (irregular.contains(type)) return irregular.at(type);
  std::string name;
  char before = '_';
  for (const char letter : Old::Type_Name(type)) {
    if (letter != '_') name += before == '_' ? letter : to_lower(letter);
    before = letter;
  }
  return name;
}

void upgrade(const schema::OldLayer& old, schema::Layer& layer) {
  if (old.type() == schema::OldLayer::NONE) {
    invalid("a layer has no type, or the form of 2013. Caffe's upgrade_net_proto_text brings that up to date.");
  }
  layer.set_name(old.name());
  layer.set_type(newer_name(old.type()));
  *layer.mutable_bottom() = old.bottom();
  *layer.mutable_top() = old.top();
  *layer.mutable_include() = old.include();
  *layer.mutable_exclude() = old.exclude();
  for (const std::string& name : old.param()) layer.add_param()->set_name(name);

  std::vector<const pb::FieldDescriptor*> fields;
  schema::OldLayer::GetReflection()->ListFields(old, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (!field->name().ends_with("_param")) continue;
    schema::Layer::GetReflection()
        ->MutableMessage(&layer, schema::Layer::descriptor()->FindFieldByName(field->name()))
        ->CopyFrom(schema::OldLayer::GetReflection()->GetMessage(old, field));
  }
}

void upgrade(schema::Net& net) {
  if (!net.layers().empty() && !net.layer().empty())
    invalid("it mixes `layer` with the older `layers`. Write all of them in one form.");
  for (const schema::OldLayer& old : net.layers()) upgrade(old, *net.add_layer());
  net.clear_layers();
  if (net.layer().empty()) invalid("it has no layers. Give the net's deploy prototxt, not a solver's or another file.");
  if (std::cmp_greater(net.layer_size(), limits::kNodes))
    refuse("it has {} layers, and the limit is {}. Split the model.", net.layer_size(), limits::kNodes);
}

}  // namespace

schema::Net read_prototxt(const std::filesystem::path& path) {
  constexpr size_t kMostBytes = 256 << 20;
  reject_mistaken_file(path);
  std::string text = read_whole_file(path, kMostBytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  require_room_for_protobuf_text(text);

  FirstFault fault;
  pb::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(limits::kNesting);
  parser.RecordErrorsTo(&fault);
  schema::Net net;
  if (!parser.MergeFromString(text, &net) || !fault.text.empty())
    invalid("{}{} Correct the prototxt there.", fault.text, fault.text.ends_with('.') ? "" : ".");
  upgrade(net);
  return net;
}

schema::Net read_net_inside(const std::filesystem::path& caffemodel) {
  schema::Net net;
  parse_caffemodel(caffemodel, net);
  upgrade(net);
  for (schema::Layer& layer : *net.mutable_layer()) {
    layer.mutable_blobs()->DeleteSubrange(0, layer.blobs_size());
    // Caffe saves only the layers that passed these rules.
    layer.clear_include();
    layer.clear_exclude();
    if (layer.pooling_param().has_round_mode()) {
      invalid("forks of Caffe disagree on how layer '{}' says to round. Give the model's prototxt.", layer.name());
    }
  }
  return net;
}

}  // namespace tandem::caffe
