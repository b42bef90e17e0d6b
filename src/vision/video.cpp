#include "vision/video.h"

#include "graph/errors.h"
#include "graph/strings.h"
#include "system/files.h"
#include "system/process.h"
#include "vision/ppm.h"

namespace tandem::vision {
namespace {

namespace fs = std::filesystem;

bool ends_in_one_of(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lowered(path.extension().string())) > 0;
}

/// The one that the build found, while it is there.
std::string ffmpeg() {
  std::error_code error;
  return fs::exists(TANDEM_FFMPEG, error) ? TANDEM_FFMPEG : "ffmpeg";
}

std::vector<std::string> command_for(const fs::path& path) {
  // A playlist in a video's clothes must not reach the network.
  std::vector<std::string> words{ffmpeg(), "-nostdin", "-loglevel", "error", "-protocol_whitelist", "file"};
  if (is_named_like_rare_picture(path)) words.insert(words.end(), {"-f", "image2", "-pattern_type", "none"});
  // With a rate of our own in place of the file's times, no frame is dropped or repeated.
  words.insert(words.end(), {"-r", "1", "-i", "file:" + path.string(), "-map", "0:v:0", "-f", "image2pipe", "-pix_fmt",
                             "rgb24", "-c:v", "ppm", "pipe:1"});
  return words;
}

/// The first line, without the "[h264 @ 0x55d0] " before it.
std::string cause_in(std::string_view errors) {
  errors = errors.substr(0, errors.find('\n'));
  if (const size_t end = errors.rfind("] "); errors.starts_with('[') && end != std::string_view::npos)
    errors.remove_prefix(end + 2);
  return std::string(trimmed(errors.substr(0, errors.find_last_not_of(". ") + 1)));
}

}  // namespace

class Video::Decoder : private std::streambuf {
 public:
  explicit Decoder(const fs::path& path) : process_(command_for(path), {}, Process::Errors::Apart) {}

  std::optional<Image> next() {
    if (sgetc() != traits_type::eof()) {
      has_frames_ = true;
      std::istream stream(this);
      return read_ppm(stream);
    }
    const Ending ending = process_.wait();
    const std::string cause = cause_in(process_.errors());
    if (has_frames_ && cause.empty() && ending.status == 0 && ending.signal == 0) return std::nullopt;
    invalid("ffmpeg cannot read {}it: {}. Copy or encode it again.", has_frames_ ? "all of " : "",
            cause.empty() ? "the frames end early" : cause);
  }

 private:
  int_type underflow() override {
    const size_t count = process_.read(chunk_);
    setg(chunk_.data(), chunk_.data(), chunk_.data() + count);
    return count > 0 ? traits_type::to_int_type(chunk_[0]) : traits_type::eof();
  }

  Process process_;
  std::array<char, size_t{1} << 16> chunk_{};
  bool has_frames_ = false;
};

bool is_named_like_video(const fs::path& path) {
  return ends_in_one_of(path, {".264",  ".265", ".3gp",  ".asf", ".avi",   ".flv",  ".gif",  ".h264", ".h265",
                               ".hevc", ".ivf", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv",  ".mov",  ".mp4",
                               ".mpeg", ".mpg", ".mts",  ".nut", ".ogv",   ".ts",   ".webm", ".wmv",  ".y4m"});
}

bool is_named_like_rare_picture(const fs::path& path) {
  return ends_in_one_of(path, {".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp"});
}

Video::Video(fs::path path) : path_(std::move(path)) {
  concerning(path_.string(), [&] {
    size_of_file(path_);
    try {
      decoder_ = std::make_unique<Decoder>(path_);
    } catch (const InvalidInput& error) {
      invalid("{} Install it, as with `sudo apt install ffmpeg`, or give JPEG or PNG files.", error.what());
    }
  });
}

Video::~Video() = default;

std::optional<Image> Video::next() {
  return concerning(path_.string(), [&] { return decoder_->next(); });
}

}  // namespace tandem::vision
