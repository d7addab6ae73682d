// Counts a key of a DataFrame, by jobs in the user's Spark session.
#pragma once

#include "remedy/count_source.h"
#include "session/count_frame.h"

namespace unskew {

class SessionCounts final : public CountSource {
 public:
  SessionCounts(const Session& session, SparkFrame frame, std::vector<KeyColumn> key, CountOptions options)
      : session_(session), frame_(std::move(frame)), key_(std::move(key)), options_(std::move(options)) {}

  KeyProfile count(const std::vector<KeyText>& also) override;
  /// The larger input is first. It looks keys up among its runners-up, so that it is seldom read twice.
  [[nodiscard]] int64_t turn() const override { return -frame_.estimated_bytes.value_or(INT64_MAX); }
  void look_up(const KeyProfile& other, KeyProfile& own) override;
  void add_row_shape(KeyProfile& own) override;
  bool add_order(const std::string& column, KeyProfile& own) override;

 private:
  const Session& session_;
  SparkFrame frame_;
  std::vector<KeyColumn> key_;
  CountOptions options_;
};

}  // namespace unskew
