#include "eventlog/accumulables.h"

#include <cstring>

namespace unskew {
namespace {

/// Moves `line` to `thinned` as far as the object that `opening` ends with, and drops that object's numbers.
void drop_flat_object(std::string_view opening, std::string_view& line, std::string& thinned) {
  const auto* found = static_cast<const char*>(::memmem(line.data(), line.size(), opening.data(), opening.size()));
  if (found == nullptr) return;
  const size_t start = (found - line.data()) + opening.size();
  const size_t close = line.find('}', start);
  if (close == std::string_view::npos || line.substr(start, close - start).contains('{')) return;
  thinned += line.substr(0, start);
  line.remove_prefix(close);
}

}  // namespace

// None of these patterns can lie inside a JSON string, where their quotes would be escaped.
void drop_unused_accumulables(std::string_view line, std::string& thinned) {
  constexpr std::string_view kList = R"(Accumulables":[)";
  constexpr std::string_view kOpening = R"({"ID":)";
  constexpr std::string_view kName = R"(,"Name":")";
  constexpr std::string_view kBoundary = R"(},{"ID":)";

  const size_t list = line.find(kList);
  const size_t head = list == std::string_view::npos ? 0 : list + kList.size();
  thinned = line.substr(0, head);
  line.remove_prefix(head);
  while (line.starts_with(kOpening)) {
    const size_t close = line.find('}');
    if (close == std::string_view::npos || !line.substr(close).starts_with(kBoundary)) break;
    const std::string_view entry = line.substr(0, close + 2);
    const std::string_view name = entry.substr(entry.find(','));
    if (!name.starts_with(kName)) {
      thinned += entry;
    } else if (is_task_metric(name.substr(kName.size()))) {
      const size_t total = entry.find(R"(,"Value":)");
      const bool ends_unused = total != std::string_view::npos && entry.substr(0, total).contains("Update");
      thinned.append(entry.substr(0, ends_unused ? total : close)).append("},");
    }
    line.remove_prefix(entry.size());
  }
  drop_flat_object(R"("Task Executor Metrics":{)", line, thinned);
  drop_flat_object(R"("Push Based Shuffle":{)", line, thinned);
  thinned += line;
}

}  // namespace unskew
