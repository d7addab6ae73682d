// ORC, through Arrow's adapter.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/file.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <set>

#include "io/arrow_status.h"
#include "table/arrow_columns.h"
#include "table/data_file.h"
#include "table/legacy_calendar.h"
#include "table/row_ranges.h"

namespace unskew {
namespace {

using OrcReader = arrow::adapters::orc::ORCFileReader;

/// A reader has a position, so each piece needs its own.
std::unique_ptr<OrcReader> open_reader(const File& file) {
  return unwrap(OrcReader::Open(file.open_ranges(), arrow::default_memory_pool()));
}

std::vector<Field> spark_fields(const arrow::Schema& schema) {
  std::vector<Field> fields = fields_of(schema);
  for (Field& field : fields) {
    // ORC's plain timestamp is a wall clock, and is what Spark stores its own in.
    if (field.type.kind == TypeKind::timestamp_ntz) field.type = {TypeKind::timestamp};
    const auto source = field.path.size() == 1 ? schema.GetFieldByName(field.path.front()) : nullptr;
    if (source && source->HasMetadata())
      refine_type(field, source->metadata()->Get("spark.sql.catalyst.type").ValueOr(""));
  }
  return fields;
}

std::vector<int> columns_holding(const std::vector<Field>& fields, const arrow::Schema& schema) {
  std::set<int> columns;
  for (const Field& field : fields) columns.insert_range(schema.GetAllFieldIndices(field.path.front()));
  return {columns.begin(), columns.end()};
}

}  // namespace

DataFile describe_orc(const File& file) {
  const std::unique_ptr<OrcReader> described = open_reader(file);
  DataFile result{.format = "ORC",
                  .fields = std::make_shared<std::vector<Field>>(spark_fields(*unwrap(described->ReadSchema()))),
                  .indivisible_because = "it has too few stripes"};
  std::vector<RowGroup> stripes;
  for (int64_t i = 0; i < described->NumberOfStripes(); ++i) {
    const auto stripe = described->GetStripeInformation(i);
    stripes.push_back({stripe.offset, stripe.length, stripe.num_rows});
    result.indivisible_bytes = std::max(result.indivisible_bytes, stripe.length);
  }

  result.open = [file, stripes](ReadRequest request, const Remark& /*remark*/) {
    if (file.place == File::Place::object_store) request.piece_bytes = INT64_MAX;  // Each stripe is fetched once.
    return row_ranges(
        stripes, request,
        [file, fields = request.fields](int stripe, int64_t first_row, int64_t rows, const BatchSink& sink) {
          const std::unique_ptr<OrcReader> reader = open_reader(file);
          check(reader->Seek(reader->GetStripeInformation(stripe).first_row_id + first_row));
          const std::vector<int> columns = columns_holding(fields, *unwrap(reader->ReadSchema()));
          read_batches(*unwrap(reader->NextStripeReader(kBatchRows, columns)), fields, rows,
                       LegacyCalendar(fields, /*has_old_dates=*/true, /*has_old_times=*/true).rebasing(sink));
        });
  };
  return result;
}

}  // namespace unskew
