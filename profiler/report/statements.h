// What the text of a line shows of its statement, for the rules of findings.
#pragma once

#include "profiler/analysis/source_text.h"

namespace perilune::profiler {

// `text = text .. piece` or `self.log = piece .. self.log`, which may begin a few lines earlier; or
// `longer = text .. piece` with `text = longer` soon after. A string that is made afresh and
// added to a fixed few times doesn't count, here or below.
bool appends_to_itself(SourceLines& sources, SourceLine where);
// `text = ("%s, %d"):format(text, n)`.
bool formats_itself(SourceLines& sources, SourceLine where);
// Whether a call of `name` on the line has at least so many arguments.
bool has_arguments(std::string_view line, std::string_view name, int least);

}  // namespace perilune::profiler
