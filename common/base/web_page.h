#pragma once

#include <string>

namespace fanjoin {

// A page that needs nothing from elsewhere: web/NAME.js, which draws `json`, with all that it uses.
std::string WebPage(const std::string& name, const std::string& json);

}  // namespace fanjoin
