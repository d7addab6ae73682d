// What the name of a plan's node means. No other file knows such a name.
#pragma once

#include <cstdint>
#include <string_view>

namespace unskew {

/// What a node does, whichever engine's name it bears.
enum class NodeKind : uint8_t {
  shuffle,
  shuffle_reader,  ///< AQE's, which coalesces and splits.
  shuffle_source,  ///< Photon's, which counts the rows read where Spark's Exchange would.
  broadcast,
  subquery,
  shuffled_join,
  broadcast_join,
  aggregate,
  window,
  group_limit,
  sort,
  project,
  filter,
  union_all,
  write,
  scan,
  wrapper,  ///< Passes its child's rows on unchanged.
  other,    ///< Known, and none of the above. It relies on no partitioning by a key.
  unknown,
};

/// What sets a node apart from the others of its kind.
enum class NodeRole : uint8_t {
  plain,
  adaptive_root,
  shuffle_stage,  ///< AQE has started the shuffle below it.
  map_stage,      ///< Photon's, which prints the origin of the shuffle below it.
  reuse,          ///< Reads an exchange that is elsewhere in the plan, under column ids of its own.
  cache,          ///< What lies below it ran when the cache was filled.
  table_scan,     ///< Its name ends in its table's, although it lists no files.
  regroups,       ///< The same rows and columns, in other partitions.
  adds_columns,   ///< The same rows.
  special_join,   ///< Of streams, or as-of. Neither AQE's split nor any remedy is known to serve it.
  limit,
  logical_join,
  logical_aggregate,
  file_writer,  ///< Spark's own, which takes its rows in any tasks.
  pieces,       ///< Of unskew's extension. It may repeat its inputs' rows, or leave some out.
  first_pass,   ///< Reads a shuffle that the extension added.
  generates,    ///< Explodes an array or a map.
};

/// Each prints some nodes' arguments, and counts some metrics, in a way of its own.
enum class Engine : uint8_t { spark, photon, rapids, comet, gluten };

/// Whether a node gives the same rows each time. One that computes must also have only repeatable functions.
enum class Repeatable : uint8_t { unknown, source, passes_rows_on, computes };

struct NodeType {
  NodeKind kind = NodeKind::unknown;
  NodeRole role = NodeRole::plain;
  Repeatable repeatable = Repeatable::unknown;
  Engine engine = Engine::spark;
};

/// By the name's first two words, or else by its first.
[[nodiscard]] NodeType node_type(std::string_view name);

/// Whatever its name, a leaf is where rows come from.
[[nodiscard]] NodeKind node_kind(std::string_view node_name, bool is_leaf);

}  // namespace unskew
