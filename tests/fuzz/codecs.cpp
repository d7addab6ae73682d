#include "fuzz.h"
#include "memory_file.h"

void unskew::fuzz(const std::string& input) { static_cast<void>(decompress(input)); }
