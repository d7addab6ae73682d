// A node's arguments, in the same types whichever engine printed them and wherever the plan was read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "expr/operators.h"
#include "expr/typed_calls.h"

namespace unskew {

/// What AQE did with a shuffle.
struct ReaderSpec {
  bool is_local = false, is_coalesced = false, is_split = false;
};

struct AggregateSpec {
  bool is_partial = false;
  bool is_grouped_function = false;        ///< The user's own code sees each group whole.
  std::optional<std::vector<Call>> calls;  ///< Nothing if one is not understood.

  /// Whether all that a task holds of a key is known to stay small, however many rows it has.
  [[nodiscard]] bool merges_partial_results() const;
};

struct GroupLimitSpec {
  bool is_partial = false;
};

struct WindowCall {
  Call call;
  int64_t column_id = -1;
  Frame frame = Frame::other;
};

/// What the plan shows of any window function, even one that cannot be written as SQL.
struct WindowFunction {
  std::string name;
  bool is_users = false;  ///< A Scala or Java aggregate, which the plan prints as an object.
  bool is_ordered = false;
  bool has_start = false, has_end = false;  ///< Whether its frame is bounded there.

  /// Whether Spark aggregates its frame anew for each row.
  [[nodiscard]] bool slides() const { return has_start && name != "lag" && name != "lead"; }
};

struct WindowSpec {
  std::vector<Expr> keys;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;          ///< Empty if any part of the window is not understood.
  std::vector<WindowFunction> functions;  ///< Empty if the plan does not print them all.
};

struct SortSpec {
  std::vector<Expr> keys;
  bool is_global = false;
};

struct ProjectSpec {
  std::vector<Expr> columns;
};

struct FilterSpec {
  Expr condition;
};

struct GenerateSpec {
  Expr generator;
};

enum class SourceSystem : uint8_t { other, jdbc, kafka, delta, merge_source };

/// Of a scan, a cache or a reused exchange.
struct SourceSpec {
  std::string table;  ///< Empty if it has no name in a catalog.
  std::vector<Expr> columns, partition_filters;
  SourceSystem system = SourceSystem::other;
  std::string jdbc_table;    ///< Empty if it is a query.
  bool is_bucketed = false;  ///< Whether each task reads one bucket.
};

struct WriteSpec {
  std::string target;
  bool is_partitioned = false;
  bool is_iceberg = false;
  bool is_connector = false;  ///< Of any V2 source that stores its rows, and so may ask for a shuffle of its own.
  bool is_export = false;     ///< Of CSV, JSON, text or XML, to a path that is no table's.
};

using NodeSpec = std::variant<std::monostate, JoinSpec, ShuffleSpec, ReaderSpec, AggregateSpec, GroupLimitSpec,
                              WindowSpec, ProjectSpec, FilterSpec, SourceSpec, WriteSpec, SortSpec, GenerateSpec>;

struct PlanNode;
struct ScanMetadata;

/// `PlanNode::as` calls this once for each node.
[[nodiscard]] NodeSpec parse_node(const PlanNode& node);

/// Whether it uses a column that only Delta's MERGE makes.
[[nodiscard]] bool is_part_of_merge(const PlanNode& node);

/// Other engines' scans tell of their files only in their text. Nothing if that does not, or cuts its filters short.
[[nodiscard]] std::optional<ScanMetadata> parse_scan_metadata(const PlanNode& scan);

}  // namespace unskew
