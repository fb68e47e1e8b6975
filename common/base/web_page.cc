#include "common/base/web_page.h"

#include "absl/strings/str_replace.h"
#include "common/base/built_in.h"

namespace fanjoin {

std::string WebPage(const std::string& name, const std::string& json) {
  const auto files = BuiltInFiles();
  // With no < in it, the data cannot end the element that holds it.
  return absl::StrReplaceAll(files.at("web/page.html"),
                             {{"@STYLE@", files.at("web/page.css")},
                              {"@CHARTS@", files.at("chart.js")},
                              {"@PARTS@", files.at("web/parts.js")},
                              {"@SCRIPT@", files.at("web/" + name + ".js")},
                              {"@DATA@", absl::StrReplaceAll(json, {{"<", "\\u003c"}})}});
}

}  // namespace fanjoin
