#include "vision/image.h"

#include <png.h>
#include <turbojpeg.h>

#include <cstring>
#include <memory>

#include "formats/file_kind.h"
#include "graph/errors.h"
#include "system/files.h"

namespace tandem::vision {
namespace {

constexpr size_t kLargestFile = size_t{1} << 30;

[[noreturn]] void damaged(std::string_view cause) {
  invalid("the picture cannot be read: {}. Take it out, or save it again in RGB.", cause);
}

Image decode_jpeg(std::string_view file) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  // Cameras write files that draw a warning and are whole. One that is cut short lacks its closing marker.
  const auto require = [&](int status) {
    if (status == 0) return;
    const bool is_whole = file.find("\xFF\xD9", file.rfind("\xFF\xDA")) != std::string_view::npos;
    if (tj3GetErrorCode(decoder.get()) == TJERR_FATAL || !is_whole) damaged(tj3GetErrorStr(decoder.get()));
  };
  require(tj3DecompressHeader(decoder.get(), bytes, file.size()));
  const int height = tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT);
  const int width = tj3Get(decoder.get(), TJPARAM_JPEGWIDTH);
  if (height < 1 || width < 1) damaged("it has no pixels");
  Image image = blank_image(height, width);
  require(tj3Decompress8(decoder.get(), bytes, file.size(), image.samples.data(), 0, TJPF_RGB));
  return image;
}

Image decode_png(std::string_view file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) damaged(png.message);
  // Asked for RGB, libpng would blend transparent pixels with a background, which no loader for training does.
  constexpr int64_t kWithAlpha = 4;
  png.format = PNG_FORMAT_RGBA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Image image = blank_image(png.height, png.width, kWithAlpha);
  uint8_t* samples = image.samples.data();
  if (png_image_finish_read(&png, nullptr, samples, 0, nullptr) == 0) damaged(png.message);
  for (int64_t pixel = 0; pixel < image.height * image.width; ++pixel)
    std::memmove(samples + pixel * Image::kChannels, samples + pixel * kWithAlpha, Image::kChannels);
  image.samples.resize(image.height * image.width * Image::kChannels);
  return image;
}

std::string encode_jpeg(const Image& image) {
  constexpr int kQuality = 92;
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, kQuality);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_444);
  unsigned char* bytes = nullptr;
  size_t size = 0;
  const int status = tj3Compress8(encoder.get(), image.samples.data(), static_cast<int>(image.width), 0,
                                  static_cast<int>(image.height), TJPF_RGB, &bytes, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(bytes, tj3Free);
  if (status != 0) invalid("cannot encode the picture: {}.", tj3GetErrorStr(encoder.get()));
  return {bytes, bytes + size};
}

std::string encode_png(const Image& image) {
  const bool is_grey = std::ssize(image.samples) == image.height * image.width;
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<uint32_t>(image.width),
                .height = static_cast<uint32_t>(image.height),
                .format = is_grey ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&png, file.data(), &size, 0, image.samples.data(), 0, nullptr) == 0)
    invalid("cannot encode the picture: {}.", static_cast<const char*>(png.message));
  file.resize(size);
  return file;
}

}  // namespace

Image blank_image(int64_t height, int64_t width, int64_t channels) {
  if (height * width > Image::kMostPixels)
    invalid("the picture is {}x{}, past the limit of {} pixels. Scale it down.", width, height, Image::kMostPixels);
  return {height, width, std::vector<uint8_t>(height * width * channels)};
}

Image read_image(const std::filesystem::path& path) {
  return concerning(path.string(), [&] {
    const std::string file = read_whole_file(path, kLargestFile);
    if (file.starts_with("\xFF\xD8")) return decode_jpeg(file);
    if (file.starts_with("\x89PNG")) return decode_png(file);
    reject_failed_download(path);
    damaged("it is neither JPEG nor PNG");
  });
}

void write_image(const Image& image, const std::filesystem::path& path) {
  concerning(path.string(), [&] {
    const std::string file = path.extension() == ".png" ? encode_png(image) : encode_jpeg(image);
    write_file(path, {as_bytes(file)});
  });
}

}  // namespace tandem::vision
