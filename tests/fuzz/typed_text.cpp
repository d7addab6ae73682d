// Whatever users type: keys, functions, orders, frames, values, settings and addresses.
#include "base/units.h"
#include "expr/to_sql.h"
#include "expr/typed_keys.h"
#include "fuzz.h"
#include "model/query.h"
#include "server/address.h"
#include "spark/settings.h"
#include "spark/value_text.h"

void unskew::fuzz(const std::string& input) {
  tolerating_errors([&] {
    for (const Expr& key : parse_typed_keys(input)) static_cast<void>(to_sql(key));
  });
  tolerating_errors([&] { static_cast<void>(parse_join_key(input)); });
  tolerating_errors([&] { static_cast<void>(parse_typed_calls(input)); });
  tolerating_errors([&] { static_cast<void>(parse_typed_order(input)); });
  tolerating_errors([&] { static_cast<void>(parse_frame(input)); });
  tolerating_errors([&] { require_one_expression(input); });
  tolerating_errors([&] { static_cast<void>(parse_server_address(input)); });
  tolerating_errors([&] { static_cast<void>(parse_bytes(input)); });
  tolerating_errors(
      [&] { static_cast<void>(std::tuple(parse_duration(input), functions_in(input), columns_of_alias(input, "l"))); });
  for (const char* type : {"int", "double", "decimal(10,2)", "decimal(38,18)", "date", "timestamp"})
    tolerating_errors([&] { static_cast<void>(parse_value(input, parse_type(type), TimeZone())); });
}
