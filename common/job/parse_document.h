#pragma once

#include "common/job/scope.h"

namespace fanjoin {

Shape ParseDocument(Scope& scope, const Yaml& node);

// Reads text with `{table.column}` and `{$parameter}` in it. A parameter's value passes through
// `spell` and joins the text. `{{` and `}}` are braces.
Template ParseTemplate(Scope& scope, const Yaml& node, std::string (*spell)(absl::string_view));

}  // namespace fanjoin
