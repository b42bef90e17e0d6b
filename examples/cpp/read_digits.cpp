// read_digits digits.onnx samples/*.raw: checks a classifier for the DLA, and reads each image on a thread of its own.
#include <tandem/tandem.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <iostream>

const auto read_digit = [](const tandem::runtime::Engine& engine, const char* file) {
  tandem::runtime::Context context = engine.make_context();
  const std::span<std::byte> image = context.input("image").bytes;
  if (!std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(image.data()), std::ssize(image)))
    throw tandem::InvalidInput(std::string(file) + " is no image of 8x8 floats.");
  context.run();
  const auto scores = context.output("scores").elements<float>();
  return std::ranges::max_element(scores) - scores.begin();
};

int main(int argc, char** argv) try {
  if (argc < 2) throw tandem::InvalidInput("usage: read_digits MODEL IMAGE...");
  std::cout << "Predicted DLA subgraphs: " << tandem::check(argv[1]).subgraphs.size() << '\n';

  const auto engine = tandem::runtime::Engine::build(argv[1], {.dla_core = 0, .allow_gpu_fallback = true});
  std::vector<std::future<std::ptrdiff_t>> digits;
  for (int i = 2; i < argc; ++i) digits.push_back(std::async(std::launch::async, read_digit, engine, argv[i]));
  for (auto& digit : digits) std::cout << digit.get() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
