// Spark SQL. It has no way to drop a column before Spark 4, so the writer keeps track of every step's columns.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/unicode.h"
#include "expr/sql_text.h"
#include "report/code.h"

namespace unskew {
namespace {

using Names = std::vector<std::string>;

struct Relation {
  std::string query;
  std::string name;  ///< What other steps call it, unless they hold its query.
  Names columns;

  [[nodiscard]] std::string source() const { return name.empty() ? fmt::format("({})", query) : name; }
};

std::string name_list(const Names& names) {
  return join(Names(std::from_range, names | std::views::transform(sql_name)));
}

std::string select_list(const std::vector<NamedFormula>& columns) {
  Names items;
  for (const auto& [name, formula] : columns)
    items.push_back(formula.sql == sql_name(name) ? formula.sql : fmt::format("{} AS {}", formula.sql, sql_name(name)));
  return join(items);
}

Names names_of(const std::vector<NamedFormula>& columns) {
  return {std::from_range, columns | std::views::transform(&NamedFormula::name)};
}

std::string keyword_of(JoinType type) { return to_upper(describe(type)); }

class SqlWriter {
 public:
  SqlWriter(const Advice& advice, const Rewrite& rewrite) : advice_(advice), rewrite_(rewrite) {}

  std::string write(const Remedy& remedy) && {
    for (const auto& [key, value] : remedy.settings) {
      statements_ += is_session_setting(key) ? fmt::format("SET {}={};\n", key, value)
                                             : fmt::format("-- Start the application with --conf {}={}\n", key, value);
    }
    Names common;
    std::string result;
    for (const Step& step : rewrite_.steps) {
      Relation& relation =
          relations_.emplace_back(std::visit([&](const auto& op) { return this->relation_of(op, step); }, step.op));
      const std::string comment = step.comment.empty() ? "" : fmt::format("-- {}\n", step.comment);
      if (&step == &rewrite_.steps.back()) {
        result = comment + (relation.query.empty() ? "SELECT * FROM " + relation.name : relation.query);
      } else if (step.is_side_output) {
        statements_ +=
            fmt::format("{}CREATE OR REPLACE TEMPORARY VIEW {} AS {};\n", comment, step.name, relation.query);
      } else if (!step.name.empty() && relation.name.empty()) {
        relation.name = step.name;
        common.push_back(fmt::format("{}{} AS ({})", comment, step.name, relation.query));
      }
    }
    if (sql_lists_columns(rewrite_))
      statements_ += "-- Columns are listed as they were profiled: add any that an input gains.\n";
    return fmt::format("{}{}{};\n", statements_, common.empty() ? "" : fmt::format("WITH\n{}\n", join(common, ",\n")),
                       result);
  }

 private:
  [[nodiscard]] bool has(const Names& names, std::string_view name) const {
    return std::ranges::any_of(names, std::bind_front(advice_.names, name));
  }

  [[nodiscard]] const Relation& input(const Step& step, size_t index = 0) const {
    return relations_[step.inputs[index]];
  }

  [[nodiscard]] Relation selecting(std::string_view items, const Step& step, Names columns,
                                   std::string_view rest = {}) const {
    return {.query = fmt::format("SELECT {} FROM {}{}", items, input(step).source(), rest),
            .columns = std::move(columns)};
  }
  /// Selects `item(column, sql)` for each of the input's columns, unless that is empty. After a join, two of them may
  /// have one name, so those are taken by position.
  [[nodiscard]] Relation listing(const Step& step, Names columns, const auto& item) const {
    const Names& all = input(step).columns;
    const auto folded = [&](const std::string& name) {
      return advice_.names.is_case_sensitive ? name : to_lower(name);
    };
    const std::multiset<std::string> names(std::from_range, all | std::views::transform(folded));
    Names aliases;
    Names items;
    for (const std::string& column : all) {
      const bool is_shared = names.count(folded(column)) > 1;
      const std::string& alias =
          aliases.emplace_back(is_shared ? fmt::format("_unskew_column{}", aliases.size() + 1) : column);
      items.push_back(item(column, is_shared ? fmt::format("{} AS {}", alias, sql_name(column)) : sql_name(column)));
    }
    std::erase(items, "");
    return selecting(join(items), step, std::move(columns),
                     aliases == all ? "" : fmt::format(" AS t({})", name_list(aliases)));
  }
  [[nodiscard]] Relation hinted(std::string_view hint, const Step& step) const {
    return selecting(fmt::format("/*+ {} */ *", hint), step, input(step).columns);
  }

  Relation relation_of(const step::Input& op, const Step& /*step*/) {
    const CodeInput& source = advice_.inputs[op.index];
    // A union goes by position, and a table may have more columns than are listed, or have them in another order.
    const auto is_union = [](const Step& step) { return std::holds_alternative<step::Union>(step.op); };
    if (!source.files && !source.columns.empty() && sql_lists_columns(rewrite_) &&
        std::ranges::any_of(rewrite_.steps, is_union))
      return {.query = fmt::format("SELECT {} FROM {}", name_list(source.columns), source.name),
              .columns = source.columns};
    if (!source.files) return {.name = source.name, .columns = source.columns};
    const InputAudit& files = *source.files;
    Names selects;
    for (const std::string& path : files.paths) {
      std::string from = fmt::format("{}.{}", source_format(files), sql_name(path));
      // Only a string can spell a control character.
      if (!files.read_options.empty() || !is_plain_text(path)) {
        from = fmt::format("{}_files{}", source.name, selects.size() + 1);
        Names options = {"path " + sql_string(path)};
        for (const auto& [key, value] : files.read_options)
          options.push_back(fmt::format("{} {}", sql_name(key), sql_string(value)));
        statements_ += fmt::format("CREATE OR REPLACE TEMPORARY VIEW {} USING {} OPTIONS ({});\n", from,
                                   source_format(files), join(options));
      }
      selects.push_back(fmt::format("SELECT {} FROM {}",
                                    files.has_other_columns || files.paths.size() > 1 ? name_list(source.columns) : "*",
                                    from));
    }
    const std::string query = join(selects, " UNION ALL ");
    // A statement of its own cannot see the query's WITH.
    const bool has_statements = std::ranges::any_of(rewrite_.steps, [](const Step& step) {
      return step.is_side_output || std::holds_alternative<step::Bucket>(step.op);
    });
    if (!has_statements) return {.query = query, .columns = source.columns};
    statements_ += fmt::format("CREATE OR REPLACE TEMPORARY VIEW {} AS {};\n", source.name, query);
    return {.name = source.name, .columns = source.columns};
  }

  [[nodiscard]] Relation relation_of(const step::Filter& op, const Step& step) const {
    return selecting("*", step, input(step).columns, " WHERE " + op.condition.sql);
  }

  [[nodiscard]] Relation relation_of(const step::AddColumn& op, const Step& step) const {
    const auto& [name, formula] = op.column;
    const std::string item =
        fmt::format("{} AS {}", op.explodes ? fmt::format("explode({})", formula.sql) : formula.sql, sql_name(name));
    Names columns = input(step).columns;
    if (!has(columns, name)) {
      columns.push_back(name);
      return selecting("*, " + item, step, std::move(columns));
    }
    return listing(step, std::move(columns), [&](const std::string& column, const std::string& kept) {
      return advice_.names(column, name) ? item : kept;
    });
  }

  [[nodiscard]] Relation relation_of(const step::Drop& op, const Step& step) const {
    Names columns = input(step).columns;
    std::erase_if(columns, [&](const std::string& column) { return has(op.columns, column); });
    return listing(step, std::move(columns), [&](const std::string& column, const std::string& kept) {
      return has(op.columns, column) ? "" : kept;
    });
  }

  [[nodiscard]] Relation relation_of(const step::Select& op, const Step& step) const {
    return selecting(select_list(op.columns), step, names_of(op.columns));
  }

  [[nodiscard]] Relation relation_of(const step::Aggregate& op, const Step& step) const {
    if (op.values.empty()) return selecting("DISTINCT " + select_list(op.keys), step, names_of(op.keys));
    std::vector<NamedFormula> all = op.keys;
    all.append_range(op.values);
    const Names groups(std::from_range,
                       op.keys | std::views::transform([](const NamedFormula& key) { return key.formula.sql; }));
    return selecting(select_list(all), step, names_of(all), " GROUP BY " + join(groups));
  }

  [[nodiscard]] Relation relation_of(const step::Join& op, const Step& step) const {
    Relation result;
    Names items;
    const auto add = [&](const Names& columns, std::string_view alias, const Names& merged) {
      for (const std::string& column : columns) {
        if (has(merged, column) || has(op.dropped, column)) continue;
        result.columns.push_back(column);
        items.push_back(fmt::format("{}{}", alias, sql_name(column)));
      }
    };
    add(op.using_columns, "", {});
    add(input(step, 0).columns, "l.", op.using_columns);
    if (op.type != JoinType::left_semi && op.type != JoinType::left_anti)
      add(input(step, 1).columns, "r.", op.using_columns);
    result.query = fmt::format(
        "SELECT {}{}\n  FROM {} AS l {} {} AS r {}",
        op.broadcast ? fmt::format("/*+ BROADCAST({}) */ ", op.broadcast == Side::left ? "l" : "r") : "",
        op.dropped.empty() ? "*" : join(items), input(step, 0).source(), keyword_of(op.type), input(step, 1).source(),
        op.using_columns.empty() ? "ON " + condition_sql(rewrite_, op)
                                 : fmt::format("USING ({})", name_list(op.using_columns)));
    return result;
  }

  [[nodiscard]] Relation relation_of(const step::Union& /*op*/, const Step& step) const {
    Names selects;
    for (const StepId id : step.inputs) selects.push_back("SELECT * FROM " + relations_[id].source());
    return {.query = join(selects, " UNION ALL "), .columns = input(step).columns};
  }

  [[nodiscard]] Relation relation_of(const step::Repartition& op, const Step& step) const {
    Names arguments(std::from_range, op.columns | std::views::transform(sql_name));
    if (op.partitions) arguments.insert(arguments.begin(), std::to_string(*op.partitions));
    return hinted(fmt::format("REPARTITION({})", join(arguments)), step);
  }

  [[nodiscard]] Relation relation_of(const step::Rebalance& op, const Step& step) const {
    return hinted(fmt::format("REBALANCE({})", name_list(op.columns)), step);
  }

  Relation relation_of(const step::Bucket& op, const Step& step) {
    statements_ +=
        fmt::format("CREATE TABLE {0} USING parquet CLUSTERED BY ({1}) SORTED BY ({1}) INTO {2} BUCKETS\nAS {3};\n",
                    op.table, name_list(op.columns), op.buckets, input(step).query);
    return {.name = op.table, .columns = input(step).columns};
  }

  const Advice& advice_;
  const Rewrite& rewrite_;
  std::vector<Relation> relations_;
  std::string statements_;
};

}  // namespace

bool sql_lists_columns(const Rewrite& rewrite) {
  return std::ranges::any_of(rewrite.steps, [](const Step& step) {
    const auto* join = std::get_if<step::Join>(&step.op);
    return std::holds_alternative<step::Drop>(step.op) || (join != nullptr && !join->dropped.empty());
  });
}

std::string write_sql_code(const Advice& advice, const Remedy& remedy, const Rewrite& rewrite) {
  return SqlWriter(advice, rewrite).write(remedy);
}

}  // namespace unskew
