#include "workflow/counts/session_counts.h"

#include "session/fetch_rows.h"

namespace unskew {

KeyProfile SessionCounts::count(const std::vector<KeyText>& also) {
  CountOptions options = options_;
  options.also_count.append_range(also);
  return count_frame(session_, frame_, key_, options);
}

void SessionCounts::look_up(const KeyProfile& other, KeyProfile& own) {
  std::erase_if(own.other_keys, [&](const HotKey& key) { return other.find(key.values) == nullptr; });
  // A key may be too rare for a sample, and still explode if the other side repeats it.
  constexpr int64_t kExplosiveRepeats = 100;
  std::vector<KeyText> missed;
  for (const HotKey& key : other.hot_keys) {
    if (key.rows >= kExplosiveRepeats && !has_null(key.values) && own.find(key.values) == nullptr)
      missed.push_back(key.values);
  }
  if (missed.empty() || !own.sample_fraction || !frame_.is_scan) return;
  const KeyProfile exact = count(missed);
  for (const KeyText& values : missed) own.other_keys.push_back(*exact.find(values));
}

void SessionCounts::add_row_shape(KeyProfile& own) { unskew::add_row_shape(session_, frame_, own); }

bool SessionCounts::add_order(const std::string& column, KeyProfile& own) {
  if (!require_column(frame_.columns, column, frame_.names).type.is_atomic()) return false;
  unskew::add_order(session_, frame_, column, own);
  return true;
}

}  // namespace unskew
