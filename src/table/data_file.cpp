#include "table/data_file.h"

#include <array>

#include "base/text.h"
#include "base/units.h"
#include "io/decompressor.h"
#include "io/lookahead.h"

namespace unskew {
namespace {

/// Enough for a title, a header of thousands of columns and some rows.
constexpr size_t kHeadBytes = 256 * kKiB;

void refuse_other_formats(std::string_view head) {
  constexpr auto kFormats = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Obj\x01", "it is Avro; profile it through Spark"},
      {"PARE", "it is encrypted Parquet; profile it through Spark"},
      {"PK\x03\x04", "it is a zip archive or an Excel workbook; unpack it, or save it as CSV"},
      {"BZh", "it is compressed with bzip2; unpack it, or profile it through Spark"},
  });
  for (const auto& [magic, message] : kFormats) {
    if (head.starts_with(magic) && head.contains('\0')) throw Error("{}", message);
  }
  if (head.substr(0, head.find('\n') + 2).contains('\0') || head.substr(0, 8).contains('\0')) {
    throw Error("it is not Parquet, ORC, or CSV or JSON Lines in UTF-8; if it is UTF-16 text, save it as UTF-8");
  }
  if (consume_prefix(head, "[") && trim(head).starts_with('{')) {
    throw Error("it is one JSON array, not JSON Lines with an object on each line; profile it through Spark");
  }
}

/// Comments and Markdown's fences above the first object do not make it CSV. The reader then names them.
bool is_json_lines(std::string_view head) {
  for (const std::string_view piece : lines_of(head, '\n')) {
    const std::string_view line = trim(piece);
    if (!line.empty() && !line.starts_with('#') && !line.starts_with("//") && !line.starts_with("```"))
      return line.starts_with('{');
  }
  return false;
}

}  // namespace

std::string Field::name() const { return join(path, "."); }

Pieces pieces_from(std::vector<Piece> list) {
  const size_t count = list.size();
  return {[list = std::move(list), next = size_t{0}]() mutable {
            return next < list.size() ? std::optional(std::move(list[next++])) : std::nullopt;
          },
          count};
}

std::optional<DataFile> describe_file(const File& file, std::span<const std::string> wanted) {
  Lookahead raw(file.open());
  const std::string magic(raw.peek(4).substr(0, 4));
  if (magic == "PAR1") return describe_parquet(file);
  // A CSV header may start with the same three letters, but it goes on in text.
  if (magic.starts_with("ORC") && raw.peek(kKiB).substr(0, 4 * kKiB).contains('\0')) return describe_orc(file);

  Lookahead text(std::make_unique<Decompressor>(file.open()));
  const std::string_view head = text.peek(kHeadBytes).substr(0, kHeadBytes);
  const bool is_compressed = !head.starts_with(magic);
  std::string_view content = head;
  consume_prefix(content, kByteOrderMark);
  content = trim(content);
  if (content.empty()) return std::nullopt;
  refuse_other_formats(content);

  DataFile described = is_json_lines(content) ? describe_json_lines(file, wanted) : describe_csv(file, head, wanted);
  if (is_compressed) {
    described.is_splittable = false;
    described.indivisible_bytes = file.size_bytes;
    described.indivisible_because = "it is compressed as a whole";
  }
  return described;
}

}  // namespace unskew
