#include "io/decompressor.h"

#include <array>
#include <string_view>

#include "base/units.h"
#include "io/codecs.h"

namespace unskew {
namespace {

using namespace std::string_view_literals;

struct Codec {
  std::string_view magic;
  std::unique_ptr<ByteStream> (*decode)(Lookahead&);
};

constexpr auto kCodecs = std::to_array<Codec>({
    {"\x28\xB5\x2F\xFD"sv, decode_zstd},
    {"\x50\x2A\x4D\x18"sv, decode_zstd},  // A skippable frame, with which pzstd begins.
    {"\x1F\x8B"sv, decode_gzip},
    {"LZ4Block"sv, decode_spark_lz4},
    {"\x82SNAPPY\0"sv, decode_spark_snappy},
    {"ZV\0"sv, decode_spark_lzf},
    {"ZV\1"sv, decode_spark_lzf},
});

constexpr int64_t kAlwaysAllowedBytes = 64 * kMiB;

}  // namespace

Decompressor::Decompressor(std::unique_ptr<ByteStream> source) : input_(std::move(source)) {
  for (const Codec& codec : kCodecs) {
    if (input_.peek(codec.magic.size()).starts_with(codec.magic)) decoder_ = codec.decode(input_);
  }
}

size_t Decompressor::read(std::span<char> buffer) {
  const size_t filled = decoder_ ? decoder_->read(buffer) : input_.read(buffer);
  produced_bytes_ += static_cast<int64_t>(filled);
  if (produced_bytes_ > kAlwaysAllowedBytes && produced_bytes_ / kMaxCompressionRatio > consumed_bytes()) {
    throw Error("it expands more than {} times, which is the limit; if the file is sound, decompress it first",
                format_exact(kMaxCompressionRatio));
  }
  return filled;
}

}  // namespace unskew
