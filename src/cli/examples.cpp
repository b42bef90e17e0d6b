#include "cli/examples.h"

#include <map>

namespace tandem::cli {
namespace {

const std::map<std::string, std::string> kExamples{
    {"tandem", R"(
  # Where will each layer run, and why?
  tandem check model.onnx --board xavier-nx
  # Rewrite it until it fits the DLA
  tandem fix model.onnx -o fixed.onnx --board xavier-nx
  # What does this TensorRT log mean?
  tandem explain trtexec.log

`tandem COMMAND --help` has more. The exit status is 0 if done, 1 if the answer is no, and 2 for bad usage or input.)"},
    {"check", R"(
  # For an AGX Orin on JetPack 6.2, with a page to look at
  tandem check model.onnx --html report.html
  # For another board and software, with the input's shape
  tandem check model.onnx --board xavier-nx --jetpack 4.6 --shapes input:1x3x32x32
  # In CI: fail unless all of it runs on the DLA
  tandem check model.onnx --precision int8 --require dla)"},
    {"fix", R"(
  # Rewrite it, and verify that it computes the same
  tandem fix model.onnx -o fixed.onnx --html report.html
  # Cut a detector's decoding off, and allow inexact rewrites
  tandem fix model.onnx -o fixed.onnx --split-head --approximate
  # Carry a calibration cache over to the new model
  tandem fix model.onnx -o fixed.onnx --calib model.cache --saveCalib fixed.cache)"},
    {"calibrate", R"(
  # From pictures, prepared as in training
  tandem calibrate model.onnx -o model.cache --images photos --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225
  # From tensors, stacked on the first axis
  tandem calibrate model.onnx -o model.cache --data samples.npy --method entropy)"},
    {"compare", R"(
  # FP16: find the first layer that overflows
  tandem compare model.onnx --images photos
  # INT8: the error by layer as a chart, and the layers to keep in FP16
  tandem compare model.onnx --data samples.npy --calib model.cache --html report.html)"},
    {"explain", R"(
  # The root cause, and which warnings are harmless
  tandem explain trtexec.log
  # In the names of the model's nodes, beside the prediction
  tandem explain trtexec.log --model model.onnx)"},
    {"board", R"(
  # From your desk, with a record for `check --learn`
  tandem board model.onnx --ssh user@jetson --save board.json
  # On the Jetson, with further flags for trtexec
  tandem board model.onnx -- --iterations=100)"},
    {"rules", R"(
  # All that is known of Resize
  tandem rules resize
  # Every rule that holds for one board
  tandem rules --board xavier-nx --jetpack 4.6)"},
    {"exec", R"(
  # Time it in FP16, and keep the engine
  tandem exec --onnx=model.onnx --fp16 --saveEngine=model.engine
  # Run that on an input of your own
  tandem exec --loadEngine=model.engine --loadInputs=input:input.raw --exportOutput=output.json
  # Show each layer's device, with the DLA emulated
  tandem exec --onnx=model.onnx --useDLACore=0 --allowGPUFallback --dumpProfile)"},
    {"convert", R"(
  # Build an engine for the emulated DLA, as with tao-converter
  tandem convert model.onnx -t fp16 -u 0 -m 1 -e model.engine
  # Write any format as ONNX
  tandem convert deploy.prototxt weights.caffemodel --saveOnnx converted.onnx)"},
    {"infer", R"(
  # Say what is doubtful in a config
  tandem infer config.txt --check
  # Draw what it finds, and hold the emulated DLA against the GPU
  tandem infer config.txt photos --draw drawn --compare)"},
    {"completion", R"(
  # In ~/.bashrc; for ~/.zshrc, the same with zsh
  source <(tandem completion bash)
  # In ~/.config/fish/config.fish
  tandem completion fish | source)"},
};

}  // namespace

void add_examples(CLI::App& command) {
  command.footer("Examples:" + kExamples.at(command.get_name()));
  // A command that is wrapped cannot be pasted.
  command.get_formatter()->enable_footer_formatting(false);
}

}  // namespace tandem::cli
